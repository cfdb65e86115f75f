/* out = f(held . fed^T), with both sides streaming through LDS. */
#ifndef WAVEFUSE_KERNELS_ONE_PRODUCT_H
#define WAVEFUSE_KERNELS_ONE_PRODUCT_H

#include "kernels/budget.h"
#include "kernels/combine.h"

/* The outer axis of A gives the output's rows, and that of B its columns. */
typedef struct {
  int32_t batch;
  Matrix a, b;
  Matrix a_scales, b_scales; /* with no tensor if the product has none */
  const char *out;
  DType out_type;
  bool transposed_out;
  bool is_middle; /* of a pair of products */
} Product;

enum { HELD, FED, HELD_SCALES, FED_SCALES, MAX_FEEDS };

/* A transposed output swaps the sides, so that a lane always holds stretches of a row in memory. */
typedef struct {
  Product product;
  KernelSpec kernel;
  int32_t feed_count;
  FeedSpec feeds[MAX_FEEDS];
  int32_t lds_offsets[MAX_FEEDS];
  int32_t tiles[2];   /* along the held side's outer axis, and the fed side's */
  int32_t band_tiles; /* of rows, that neighbouring workgroups share their columns among */
  int32_t chiplets;
  int32_t round_steps; /* that a wave reads at once */
  bool stores_by_lines;
  Combine combine;
} ProductTiling;

WfStatus check_product_limits(Context *cx, const Product *product);

WfStatus tile_product(Context *cx, const Job *job, const Cut *cut, const Product *product,
                      ProductTiling *tiling, Resources *resources);

static inline int64_t product_workgroups(const ProductTiling *t) {
  return (int64_t)t->product.batch * t->combine.splits * t->tiles[HELD] * t->tiles[FED];
}

/* Each takes one launch, and another if the depth is split. */
void plan_product(const Job *job, const ProductTiling *tiling, const char *name, const char *suffix,
                  Plan *plan);
void emit_product(Builder *b, const Job *job, const ProductTiling *tiling, const Plan *plan,
                  const Launch **next);

#endif

/* Online softmax, as in FlashAttention. A row's weights are e^(scale * (s - row_max)), and
 * `row_sum` is their sum so far.
 *
 * As in FlashAttention-4, `row_max` may lag the true maximum by a few powers of two. It is updated,
 * and the output rescaled, only in a rare branch. Until then a weight costs one fma and one exp2.
 *
 * f16 and FP8 have so little range that many faint weights could underflow, and yet outweigh the
 * largest together. For them `row_max` may also fall, to follow the tiles' own maxima. In FP8
 * it also falls when the row sum is so small that what may have underflowed would count beside it.
 */
#ifndef WAVEFUSE_KERNELS_SOFTMAX_H
#define WAVEFUSE_KERNELS_SOFTMAX_H

#include "kernels/dropout.h"
#include "kernels/softmax_schedule.h"

/* The magnitude of softmax_scale, in the forms that exponents need. */
typedef struct {
  Value magnitude;    /* 1 for a scale of 0, whose scores are made 0 */
  Value to_exponent;  /* magnitude * log2(e), which may overflow */
  Value shrink, rest; /* factors of it such that (s - row maximum) * shrink does not */
} Scale;

Scale prepare_scale(Builder *b, Value softmax_scale);

/* An exponent is score * to_exponent + offset, and rounding the offset shifts it by up to 2^-24 of
 * that. Past this size, the row's maximum is subtracted from the score first. */
enum { LARGEST_OFFSET = 1024 };

/* A row with no key has a row maximum of -inf, and -inf - -inf would be NaN. This makes it 0. */
Value finite_max(Builder *b, Value row_max);

/* The weight of a score, right for any finite values; 0 if the score is -inf. */
Value exact_weight(KernelBuilder *kb, const Scale *scale, Value score, Value row_max);

/* 1 / row sum, or 0 for a row with no key. */
Value normalizer(KernelBuilder *kb, Value row_sum);

Value log_sum_exp(KernelBuilder *kb, const Scale *scale, Value row_max, Value row_sum);

/* Where the weights lie in the type that the second product takes, as powers of two. */
typedef struct {
  int32_t lift;   /* the row maximum's weight */
  double highest; /* that any weight may reach */
  int32_t lost;   /* below it, a weight becomes 0 */
  int32_t margin; /* above that, where a tile's largest weight must be */
} WeightRange;

bool max_may_fall(const Microarch *microarch, DType weight_type, int32_t keys);

typedef struct {
  Scale scale;
  SoftmaxSchedule schedule;
  WeightRange range;
  double sum_per_key; /* that the row sum must average; 0 if it need not */
  Value room;         /* from the row maximum's weight to the highest, as a difference of scores */
  Rows row_max;       /* -inf until the row sees a key */
  Rows row_sum;       /* of the lane's own items, or of the whole row if a product takes it */
  Operand weights;    /* the last tile's */
  Rows last_sums;     /* theirs, from `sum_by_product` until `check_sums` */
  Rows offset;        /* the fma's addend */
  Rows limit;         /* a score above it takes the rare branch */
  Rows highest_max,
      lower_limit; /* if the row maximum may fall; a tile all below the limit is faint */
  Rows least_sum;  /* that, times the keys so far; under it, the row maximum falls */
  Items x;         /* exponents, the early ones already raised */
  Rows tile_max;   /* of the lane's items in the newest tile */
  Value passed;    /* not 0 if the tile takes the rare branch */
} Softmax;

Softmax make_softmax(KernelBuilder *kb, Value softmax_scale, const SoftmaxSchedule *schedule);

static inline bool may_fall(const Softmax *sm) { return sm->schedule.work.may_fall; }

void carry_softmax(Softmax *sm, Variables *variables);

/* For each tile, these five in turn. `begin_softmax` hides under the product of the last tile's
 * weights, and `sum_by_product` is part of that product. `on_edge` may be absent. */
void begin_softmax(KernelBuilder *kb, Softmax *sm, const Tile *scores, Value on_edge);
void sum_by_product(KernelBuilder *kb, Softmax *sm);
void check_sums(KernelBuilder *kb, Softmax *sm, const Tile *scores, Value on_edge);
void rescale_if_needed(KernelBuilder *kb, Softmax *sm, const Tile *scores, Tile *out);
Operand finish_softmax(KernelBuilder *kb, Softmax *sm, Dropout *dropout);

/* For the first tile, this does for all but the last of them. */
void begin_first_softmax(KernelBuilder *kb, Softmax *sm, const Tile *scores);

/* Or these two, in fewer registers, if `begin_share` is 0. If the tile has `passed`, the caller
 * then scales the output's rows by what the first returns. */
Rows weigh_in_place(KernelBuilder *kb, Softmax *sm, const Tile *scores, Value on_edge,
                    Dropout *dropout);
Operand pack_weights(KernelBuilder *kb, const Softmax *sm);

/* Or this one, whose common path is a single block. The maxima and their checks then hide among the
 * exponentials, but the scores stay in their registers, for the rare branch to start again. */
Operand weigh_at_once(KernelBuilder *kb, Softmax *sm, const Tile *scores, Value on_edge,
                      Dropout *dropout, Tile *out);

/* For scores that changed after `begin_softmax`: has `rescale_if_needed` start again from these. */
void allow_restart(KernelBuilder *kb, Softmax *sm); /* straight after `begin_softmax` */
void restart_softmax(KernelBuilder *kb, Softmax *sm, const Tile *scores);

/* Gives every lane its rows' whole sums, and brings the waves that shared the keys to one row
 * maximum. The output is still 2^lift times too large. */
void reduce_softmax(KernelBuilder *kb, Softmax *sm, int32_t column_waves, Tile *out);

/* After that: makes each row maximum shift + scale * row maximum, and the scale 1. */
void unscale_maxima(KernelBuilder *kb, Softmax *sm, Value shift);

/* After that: counts a score, which may be infinite, that has no value. */
void add_sinks(KernelBuilder *kb, Softmax *sm, const Rows *sinks, Tile *out);

/* After that: makes the rows' outputs and LSEs NaN if the condition holds. */
void poison_softmax(KernelBuilder *kb, Softmax *sm, Value condition);

#endif

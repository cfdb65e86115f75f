/* Online softmax. A row's weights are e^(scale * (s - peak)), and `total` is their sum so far.
 *
 * The peak is some score that the row has seen, within HEADROOM of its largest. It is moved, and
 * the output rescaled, only in a rare branch. Until then a weight costs one fma and one exp2. */
#ifndef WAVEFUSE_KERNELS_SOFTMAX_H
#define WAVEFUSE_KERNELS_SOFTMAX_H

#include "kernels/dropout.h"

/* Vector instructions for each score, besides its exp2: an fma, an add, and half each of a
 * three-way maximum and of a packing conversion. */
enum { SOFTMAX_INSTRUCTIONS = 3 };

/* The magnitude of softmax_scale, in the forms that exponents need. */
typedef struct {
  Value magnitude;    /* 1 for a scale of 0, whose scores are made 0 */
  Value to_exponent;  /* magnitude * log2(e), which may overflow */
  Value shrink, rest; /* factors of it such that (s - peak) * shrink does not */
} Scale;

Scale prepare_scale(Builder *b, Value softmax_scale);

/* The weight of a score, right for any finite values; 0 if the score is -inf. */
Value exact_weight(Kernel *k, const Scale *scale, Value score, Value peak);

/* 1 / total, or 0 for a row with no key. */
Value normalizer(Kernel *k, Value total);

Value log_sum_exp(Kernel *k, const Scale *scale, Value peak, Value total);

typedef struct {
  Scale scale;
  int32_t early;   /* how many of the exponents `begin_softmax` raises */
  int32_t lift;    /* the exponent of the peak's weight, until `gather_softmax` */
  Value room;      /* HEADROOM, as a difference of scores */
  Rows peak;       /* -inf until the row sees a key */
  Rows total;      /* of the lane's own items */
  Tile sums;       /* if it has rows, it takes the place of `total` until `gather_softmax` */
  Operand weights; /* the last tile's, which are yet to be added to the sums */
  Rows offset;     /* the fma's addend */
  Rows limit;      /* a score above it takes the rare branch */
  Items x;         /* exponents, the early ones already raised */
  Rows top;        /* of the lane's items in the newest tile */
  Value passed;    /* lanes where it is above the limit */
} Softmax;

/* For each tile, `scores` of them in each lane. */
typedef struct {
  int32_t rows, scores;
  double begin_share;     /* of the work, that should fall to `begin_softmax` */
  int32_t shaping_cycles; /* that each score takes just before that */
  bool may_sum_rounded;   /* weights, as the next product takes them */
} SoftmaxWork;

Softmax make_softmax(Kernel *k, Value softmax_scale, SoftmaxWork work);

void carry_softmax(Softmax *sm, Variables *variables);

/* For each tile: begin, correct, finish. For the first, one call does for the first two. */
void begin_first_softmax(Kernel *k, Softmax *sm, const Tile *scores);
void begin_softmax(Kernel *k, Softmax *sm, const Tile *scores);
void correct_softmax(Kernel *k, Softmax *sm, const Tile *scores, Tile *out);
Operand finish_softmax(Kernel *k, Softmax *sm, const Dropout *dropout);

/* For scores that changed after `begin_softmax`: has `correct_softmax` start again from these. */
void allow_restart(Kernel *k, Softmax *sm); /* straight after `begin_softmax` */
void restart_softmax(Kernel *k, Softmax *sm, const Tile *scores);

/* Gives every lane its rows' whole totals, and brings the waves that shared the keys to one peak.
 */
void gather_softmax(Kernel *k, Softmax *sm, int32_t key_waves, Tile *out);

/* After that: makes each peak shift + scale * peak, and the scale 1. */
void unscale_peaks(Kernel *k, Softmax *sm, double shift);

/* After that: counts a score, which may be -inf, that has no value. */
void add_sinks(Kernel *k, Softmax *sm, const Rows *sinks, Tile *out);

#endif

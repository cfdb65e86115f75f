/* out = sum of w * partial_out / sum of w * total, where w is the weight of a split's peak.
 *
 * A wave takes a stretch of one row. Its lane groups take the splits in turn, so that all of the
 * loads are in flight at once. */
#include "kernels/combine.h"

#include "kernels/softmax.h"
#include "tile/lanes.h"
#include "tile/order.h"

#include <math.h>

enum { WIDEST_LOAD = 4 };

/* The smallest matrix instruction has the most lane groups. */
static Geometry combine_geometry(const Job *job) {
  return (Geometry){
      job->chip->design,
      find_matrix_instruction(job->chip, job->problem->type, job->problem->type_b, 16), 1};
}

static int32_t lane_width(const Tiling *t) {
  int32_t width = WIDEST_LOAD;
  while (t->sizes.values % width)
    width /= 2;
  return width;
}

static int32_t stretches(const Geometry *g, const Tiling *t) {
  return ceil_div(t->sizes.values, g->matrix->size * lane_width(t));
}

void plan_partial_results(const Tiling *t, Plan *plan) {
  const int64_t rows = t->sizes.heads * t->sizes.rows;
  add_matrices(&plan->tensors, PARTIAL_OUT, ROLE_SCRATCH, DTYPE_F32, rows, t->splits,
               t->sizes.values, false);
  add_matrices(&plan->tensors, PARTIAL_SOFTMAX, ROLE_SCRATCH, DTYPE_F32, rows, t->splits,
               SOFTMAX_COLUMNS, false);
}

int64_t combine_workgroups(const Job *job, const Tiling *t) {
  const Geometry g = combine_geometry(job);
  return t->sizes.heads * t->sizes.rows * stretches(&g, t);
}

void plan_combine(const Job *job, const Tiling *t, const char *name, Plan *plan) {
  Launch *launch =
      add_launch(plan, name, "_combine", combine_workgroups(job, t), job->chip->design->wave_size);
  const char *const tensors[] = {PARTIAL_OUT, PARTIAL_SOFTMAX, "out", "lse"};
  for (int32_t i = 0; i < COUNT_OF(tensors); i++)
    pass_tensor(plan, launch, tensors[i]);
  pass_real(launch, (float)job->problem->attention.softmax_scale);
}

static Value element_address(Kernel *k, const char *name, Value row, Value column) {
  Builder *b = k->b;
  const Tensor *tensor = &k->plan->tensors.items[find_tensor(&k->plan->tensors, name)];
  const int64_t row_length = tensor->rank == 3 ? tensor->shape[2] : 1;
  const Value element = scale_add(b, row, row_length, widen(b, column));
  return advance(b, tensor_argument(k, name), mul(b, element, dtype_bytes(tensor->dtype)));
}

typedef struct {
  Value peak, total, out;
} Partial;

static Partial load_partial(Kernel *k, const Tiling *t, Value row, Value column, int32_t turn) {
  Builder *b = k->b;
  const int32_t width = lane_width(t);
  const Value split = add(b, k->lane_group, turn * lane_groups(&k->geometry));
  const Value index = scale_add(b, row, t->splits, widen(b, minimum(b, split, t->splits - 1)));
  const Value softmax = load(b, element_address(k, PARTIAL_SOFTMAX, index, int32(b, 0)),
                             vector_type(b->f32, SOFTMAX_COLUMNS), SOFTMAX_COLUMNS * sizeof(float));
  Partial partial = {vector_item(b, softmax, PEAK_COLUMN)};
  partial.total = vector_item(b, softmax, TOTAL_COLUMN);
  partial.out = load(b, element_address(k, PARTIAL_OUT, index, column), vector_type(b->f32, width),
                     width * (int32_t)sizeof(float));
  const Value absent = real(b, -INFINITY);
  partial.peak = choose(b, less(b, split, t->splits), partial.peak, absent);
  return partial;
}

void emit_combine(Builder *b, const Job *job, const Tiling *t, const Plan *plan) {
  const KernelSpec spec = {combine_geometry(job)};
  Kernel kernel = begin_kernel(b, &spec, plan, &plan->launches[1]), *k = &kernel;
  const int32_t width = lane_width(t), turns = ceil_div(t->splits, lane_groups(&k->geometry));
  Value rest = k->workgroup;
  const Value stretch = split_index(b, &rest, stretches(&k->geometry, t)), row = widen(b, rest);
  const Value column = mul(b, scale_add(b, stretch, k->geometry.matrix->size, k->lane_row), width);
  const Value loaded_column = minimum(b, column, t->sizes.values - width);

  Partial partials[MAX_SPLITS];
  Value peak = real(b, -INFINITY);
  for (int32_t i = 0; i < turns; i++) {
    partials[i] = load_partial(k, t, row, loaded_column, i);
    peak = maximum(b, peak, partials[i].peak);
  }
  peak = across_row(k, MAXIMUM, peak);

  const Scale scale = prepare_scale(b, real_argument(k));
  Value total = real(b, 0), out[WIDEST_LOAD] = {total, total, total, total};
  for (int32_t i = 0; i < turns; i++) {
    const Value weight = exact_weight(k, &scale, partials[i].peak, peak);
    total = fused_multiply_add(b, weight, partials[i].total, total);
    for (int32_t j = 0; j < width; j++)
      out[j] = fused_multiply_add(b, weight, vector_item(b, partials[i].out, j), out[j]);
  }
  total = across_row(k, ADD, total);
  const Value inverse = normalizer(k, total);
  for (int32_t j = 0; j < width; j++)
    out[j] = mul(b, across_row(k, ADD, out[j]), inverse);

  const Value inside = less(b, column, t->sizes.values);
  const Scope storing = begin_if(b, bit_and(b, inside, equal(b, k->lane_group, 0)), OFTEN, NULL);
  const Value result = narrow(b, make_vector(b, (Values){width, out}), t->sizes.type);
  store(b, element_address(k, "out", row, column), result, width * dtype_bytes(t->sizes.type));
  const int32_t lse = find_tensor(&plan->tensors, "lse");
  if (lse >= 0) {
    const DType type = plan->tensors.items[lse].dtype;
    const Scope first = begin_if(b, equal(b, column, 0), OFTEN, NULL);
    const Value x = narrow(b, log_sum_exp(k, &scale, peak, total), type);
    store(b, element_address(k, "lse", row, column), x, dtype_bytes(type));
    end_if(b, &first);
  }
  end_if(b, &storing);
  end_kernel(k);
}

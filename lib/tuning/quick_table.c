#include "tuning/quick_table.h"

typedef struct {
  const char *key;
  const char *const *configs;
  const char *same_as;
} Entry;

static const Entry entries[] = {
#define QUICK_LIST(key, ...) {key, (const char *const[]){__VA_ARGS__, NULL}},
#define QUICK_ALIAS(key, other) {key, .same_as = (other)},
#include "tuning/quick_table.inc"
};

static const char *const *find_list(const char *key) {
  for (int32_t i = 0; i < COUNT_OF(entries); i++)
    if (same_text(entries[i].key, key))
      return entries[i].same_as ? find_list(entries[i].same_as) : entries[i].configs;
  return NULL;
}

/* As rocMLIR's table spells them. */
static const char *const op_words[OP_COUNT] = {[OP_ATTENTION] = "attention",
                                               [OP_GEMM_GEMM] = "gemmelementwisegemm",
                                               [OP_CONV_GEMM] = "convelementwisegemm",
                                               [OP_GEMM] = "gemm"};

static const char *type_word(DType type) {
  return dtype_bits(type) == 4                       ? "fp4"
         : dtype_bits(type) == 8 && type != DTYPE_I8 ? "fp8"
                                                     : dtype_name(type);
}

WfStatus find_quick_list(Context *cx, const Chip *chip, OpKind op, DType type,
                         const char *const **list) {
  const Line key = format_line("%s_%s_%s", chip->name, op_words[op], type_word(type));
  *list = find_list(key.text);
  /* A chip with no rows of its own borrows those of the first chip of its design that has. */
  for (int32_t i = 0; !*list && chip_at(i); i++)
    if (chip_at(i)->design == chip->design)
      *list = find_list(format_line("%s%s", chip_at(i)->name, key.text + strlen(chip->name)).text);
  return *list ? WF_OK : fail(cx, WF_INTERNAL, "the quick-tuning table has no %s", key.text);
}

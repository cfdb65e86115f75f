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

WfStatus find_quick_list(Context *cx, const Problem *problem, const Chip *chip,
                         const char *const **list) {
  const Line key =
      format_line("%s_%s_%s", chip->name, ops[problem->op]->name, dtype_name(problem->type));
  *list = find_list(key.text);
  return *list ? WF_OK : fail(cx, WF_INTERNAL, "the quick-tuning table has no %s", key.text);
}

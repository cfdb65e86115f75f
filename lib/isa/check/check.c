#include "isa/check/rules.h"

static void check_cause(Checker *checker) {
  if (is_rdna(checker->isa))
    check_dependencies(checker);
  else
    check_wait_states(checker);
  check_counters(checker);
  check_lds_barriers(checker);
}

WfStatus check_code(Context *cx, const CodeObject *object, CodeHazards *hazards) {
  const Code code = object->code;
  *hazards = (CodeHazards){0};
  if (!object->function_count)
    return fail(cx, WF_INVALID, "the code object has no kernel or function to check");
  Checker checker = {cx, object, object->isa};
  TRY(find_paths(cx, object, &checker.paths));
  checker.hazards = allocate(cx, code.count, sizeof *checker.hazards);
  checker.shortfalls = allocate(cx, code.count, sizeof *checker.shortfalls);
  checker.pairs_read = allocate(cx, code.count, sizeof *checker.pairs_read);
  if (!checker.hazards || !checker.shortfalls || !checker.pairs_read)
    return WF_SYSTEM;
  if (object->isa->generation == RDNA4)
    find_pairs_read(&checker);
  for (int32_t i = 0; i < code.count; i++) {
    checker.cause = &code.instructions[i];
    if (is_reachable(&checker.paths, i))
      check_cause(&checker);
  }
  hazards->items = checker.hazards;
  for (int32_t i = 0; i < code.count; i++)
    if (checker.hazards[i].message)
      checker.hazards[hazards->count++] = checker.hazards[i];
  return cx->status;
}

WfStatus check_code_file(Context *cx, Bytes file, CodeHazards *hazards) {
  CodeObject object;
  TRY(read_code_object(cx, file, NULL, &object));
  return check_code(cx, &object, hazards);
}

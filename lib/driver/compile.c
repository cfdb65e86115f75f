#include "driver/compile.h"

static WfStatus compile_unit(Context *cx, MlirOperation *unit, const CompileOptions *options,
                             Stage stage) {
  TRY(select_config(cx, unit, options));
  if (stage != STAGE_OP)
    TRY(lower_op(cx, unit, options));
  return stage == STAGE_BINARY ? serialize_kernels(cx, unit, options) : WF_OK;
}

WfStatus compile_module(Context *cx, Module *module, const CompileOptions *options, Stage stage) {
  for (int32_t i = 0; i < module->units.count; i++)
    if (compile_unit(cx, &module->units.items[i], options, stage) != WF_OK)
      return locate_unit_failure(cx, module->units.items[i]);
  return WF_OK;
}

WfStatus choose_units(Context *cx, Module *module, const char *name, bool only_one) {
  Line names = {""};
  for (int32_t i = 0; i < module->units.count; i++) {
    const Line own = unit_name(module->units.items[i]);
    if (name && same_text(own.text, name)) {
      module->units = (Units){1, &module->units.items[i]};
      return WF_OK;
    }
    APPEND(names.text, "%s%s", i ? ", " : "", own.text);
  }
  if (name)
    return fail(cx, WF_INVALID, "there is no kernel '%s'; the module has %s", name, names.text);
  if (only_one && module->units.count > 1)
    return fail(cx, WF_INVALID, "choose one of the module's kernels with --kernel: %s", names.text);
  return WF_OK;
}

WfStatus unit_code(Context *cx, MlirOperation unit, const CompileOptions *options,
                   CodeFormat format, Bytes *code) {
  if (unit_stage(unit) == STAGE_KERNELS)
    return generate_code(cx, unit, options, format, code);
  Arch arch;
  TRY(resolve_format(cx, unit, &arch, &format));
  if (format != object_format(arch.chip))
    return fail(cx, WF_INVALID, "the module is already compiled, so it can give only %s",
                object_format(arch.chip) == CODE_PTX ? "ptx" : "an hsaco");
  return binary_code_object(cx, unit, code);
}

WfStatus unit_plan(Context *cx, MlirOperation unit, Plan *plan) {
  const char *json = attribute_string(get_attribute(unit, PLAN_ATTRIBUTE));
  return parse_plan(cx, text_bytes(json ? json : ""), plan) == WF_OK
             ? WF_OK
             : locate_failure(cx, PLAN_ATTRIBUTE);
}

/* The reference reads the plan's buffers as the problem's tensors. */
static WfStatus check_agreement(Context *cx, const Program *program) {
  const Tensors wanted = problem_tensors(&program->problem), *planned = &program->plan.tensors;
  for (int32_t i = 0; i < wanted.count; i++)
    if (i >= planned->count || !same_tensor(&wanted.items[i], &planned->items[i]))
      return fail(cx, WF_INVALID, PLAN_ATTRIBUTE " and " PROBLEM_ATTRIBUTE " disagree about %s",
                  wanted.items[i].name);
  return WF_OK;
}

WfStatus load_program(Context *cx, MlirOperation unit, const CompileOptions *options,
                      Program *program) {
  TRY(read_unit_problem(cx, unit, &program->problem));
  TRY(read_unit_harness(cx, unit, &program->harness));
  TRY(unit_plan(cx, unit, &program->plan));
  TRY(check_agreement(cx, program));
  program->compute_units = program->problem.compute_units;
  return unit_code(cx, unit, options, CODE_OBJECT, &program->code_object);
}

static WfStatus load_variant(Context *cx, const Variant *variant, Program *program) {
  TRY(variant_plan(cx, variant, &program->problem, &program->plan));
  program->code_object = variant->code;
  program->compute_units = variant->problem.compute_units;
  return check_agreement(cx, program);
}

WfStatus find_packed_program(Context *cx, const Pack *pack, MlirOperation unit, const char *arch,
                             Program *program) {
  const Variant *variant;
  TRY(read_unit_problem(cx, unit, &program->problem));
  TRY(read_unit_harness(cx, unit, &program->harness));
  if (*arch)
    program->problem.arch = arch;
  TRY(find_variant(cx, pack, &program->problem, &variant));
  return load_variant(cx, variant, program);
}

WfStatus load_named_variant(Context *cx, const Pack *pack, const char *name, const char *arch,
                            Program *program) {
  const Variant *found = NULL;
  for (const Variant *each = pack->variants; each < pack->variants + pack->count; each++) {
    if (!same_text(each->name, name) || (*arch && !same_text(each->target, arch)))
      continue;
    if (found)
      return fail(cx, WF_INVALID, "variant %s is there for several chips: give --arch", name);
    found = each;
  }
  if (!found)
    return fail(cx, WF_NOT_FOUND, "the pack has no variant %s%s%s", name, *arch ? " for " : "",
                arch);
  program->problem = found->problem;
  set_defaults(harness_fields, &program->harness);
  return load_variant(cx, found, program);
}

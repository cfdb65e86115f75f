/* Takes a module's ops through the passes, and takes programs out of it. */
#ifndef WAVEFUSE_DRIVER_COMPILE_H
#define WAVEFUSE_DRIVER_COMPILE_H

#include "driver/module.h"
#include "driver/run.h"
#include "pack/pack.h"
#include "passes/codegen.h"

/* Brings every unit at least to this stage. At the first, an op has its config. */
WfStatus compile_module(Context *cx, Module *module, const CompileOptions *options, Stage stage);

/* Narrows the module's units to the one with this kernel name, if `name` is not null. */
WfStatus choose_units(Context *cx, Module *module, const char *name, bool only_one);

/* These take a unit that has been lowered. What they give lives as long as the module. */
WfStatus unit_code(Context *cx, MlirOperation unit, const CompileOptions *options,
                   CodeFormat format, Bytes *code);
WfStatus unit_plan(Context *cx, MlirOperation unit, Plan *plan);
WfStatus load_program(Context *cx, MlirOperation unit, const CompileOptions *options,
                      Program *program);

/* The pack's variant for a unit at any stage. `arch`, unless empty, replaces the unit's. */
WfStatus find_packed_program(Context *cx, const Pack *pack, MlirOperation unit, const char *arch,
                             Program *program);

/* The variant of this name. `arch` may be empty if it has only one. */
WfStatus load_named_variant(Context *cx, const Pack *pack, const char *name, const char *arch,
                            Program *program);

#endif

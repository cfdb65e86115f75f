/* The dependencies that the hardware leaves to software: sections 4.5 and 7.6 of the CDNA4 manual.
 * gfx942 needs less after matrix instructions, as LLVM's output for it shows. */
#include "emulator/hazards/state.h"

/* The manual's three kinds of matrix instruction. */
typedef enum { NOT_MATRIX, XDL, SGEMM, DGEMM } Pipe;

static Pipe pipe_of(const Instruction *instruction) {
  if (instruction->unit != UNIT_MATRIX)
    return NOT_MATRIX;
  const MatrixType type = instruction->matrix.a;
  return type == MATRIX_F64 ? DGEMM : type == MATRIX_F32 ? SGEMM : XDL;
}

static bool is_small_dgemm(const Instruction *instruction) {
  return pipe_of(instruction) == DGEMM && instruction->matrix.blocks > 1;
}

/* Until a matrix result is in the register file. */
static int32_t states_until_written(const Isa *isa, const Instruction *writer, bool for_memory) {
  const int32_t passes = writer->matrix.passes;
  if (is_small_dgemm(writer))
    return for_memory ? 9 : 6;
  if (pipe_of(writer) == DGEMM)
    return for_memory ? 18 : passes + 3;
  if (pipe_of(writer) == SGEMM)
    return passes + 2;
  return passes + 3 + (passes > 2 ? isa->extra_matrix_wait : 0);
}

/* A result is forwarded to the next C only if that is exactly the same registers. */
static int32_t states_before_accumulating(const Isa *isa, const Instruction *writer,
                                          const Instruction *reader, Registers c) {
  const int32_t passes = writer->matrix.passes;
  const Pipe from = pipe_of(writer), to = pipe_of(reader);
  if (writer->writes[0].first == c.first && writer->writes[0].count == c.count)
    return is_small_dgemm(writer) && is_small_dgemm(reader) ? 4 : passes == 2 ? 2 : 0;
  if (from == XDL)
    return passes + 1 + (to == XDL || passes > 2 ? isa->extra_matrix_wait : 0);
  if (to == XDL)
    return 0;
  return from == SGEMM ? passes : is_small_dgemm(writer) ? 4 : passes + 1;
}

static int32_t after_scalar_result(const Instruction *reader, Registers read) {
  const bool is_implicit_exec = read.first == REG_EXEC && read.use == USE_MASK;
  if (reader->unit == UNIT_VMEM)
    return is_implicit_exec ? 0 : 5;
  if (reader->unit != UNIT_VALU && reader->unit != UNIT_MATRIX)
    return 0;
  if (is_implicit_exec) {
    if (has_trait(reader, TRAIT_DPP))
      return 5;
    return reader->unit == UNIT_MATRIX || has_trait(reader, TRAIT_LANE_ACCESS | TRAIT_LANE_SWAP)
               ? 4
               : 0;
  }
  if (read.use == USE_LANE_SELECT || read.use == USE_DIVISION_SCALE)
    return 4;
  return read.use == USE_MASK ? 0 : 2;
}

static bool is_same_dot(const Instruction *first, const Instruction *second) {
  return first->row == second->row;
}

static int32_t after_vector_result(const Instruction *writer, const Instruction *reader, Use use) {
  if (has_trait(writer, TRAIT_DOT))
    return is_same_dot(writer, reader) && use == USE_ACCUMULATOR ? 0 : 3;
  if (reader->unit == UNIT_MATRIX || has_trait(reader, TRAIT_DPP | TRAIT_LANE_SWAP))
    return 2;
  const bool is_not_forwarded =
      has_trait(reader, TRAIT_LANE_ACCESS) || has_trait(writer, TRAIT_SHIFTED_RESULT) ||
      (has_trait(writer, TRAIT_TRANSCENDENTAL) && !has_trait(reader, TRAIT_TRANSCENDENTAL));
  return reader->unit == UNIT_VALU && is_not_forwarded ? 1 : 0;
}

int32_t states_before_read(const Isa *isa, const Instruction *writer, const Instruction *reader,
                           Registers read) {
  switch (writer->unit) {
  case UNIT_SALU:
    return read.use == USE_EARLY_M0 ? 1 : 0;
  case UNIT_VALU:
    return read.first < REG_V0 ? after_scalar_result(reader, read)
                               : after_vector_result(writer, reader, read.use);
  case UNIT_MATRIX:
    if (reader->unit == UNIT_MATRIX && read.use == USE_ACCUMULATOR)
      return states_before_accumulating(isa, writer, reader, read);
    return states_until_written(isa, writer, is_memory(reader->unit));
  default:
    return 0;
  }
}

int32_t states_before_rewrite(const Isa *isa, const Instruction *writer, const Instruction *next) {
  if (writer->unit == UNIT_MATRIX)
    return states_until_written(isa, writer, false);
  return has_trait(writer, TRAIT_DOT) && !is_same_dot(writer, next) ? 3 : 0;
}

int32_t states_before_overwrite(const Instruction *late_reader) {
  if (late_reader->unit == UNIT_VMEM)
    return 2;
  return pipe_of(late_reader) == XDL ? late_reader->matrix.passes - 1 : 0;
}

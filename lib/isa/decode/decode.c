/* Disassembles with LLVM, and reads the text that it prints. */
#include "isa/decode/decode.h"

#include "isa/bits.h"
#include "isa/decode/effects.h"
#include "isa/decode/steps.h"
#include "isa/mnemonic.h"
#include "support/integers.h"

#include <inttypes.h>
#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { TEXT_BYTES = 256, WORD_BYTES = 4 };

static const struct {
  const char *suffix;
  uint32_t traits;
} encodings[] = {
    {"_e32", 0}, {"_e64", 0}, {"_e64_dpp", TRAIT_DPP}, {"_dpp", TRAIT_DPP}, {"_sdwa", TRAIT_SDWA}};

static void initialize_llvm(void) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
}

static size_t strip_encoding(const char *text, size_t length, uint32_t *traits) {
  for (int32_t i = 0; i < COUNT_OF(encodings); i++) {
    const size_t suffix = strlen(encodings[i].suffix);
    if (length > suffix && strncmp(text + length - suffix, encodings[i].suffix, suffix) == 0) {
      *traits = encodings[i].traits;
      return length - suffix;
    }
  }
  return length;
}

/* Whether its operand prints as words, such as vmcnt(0). Its bits are then read instead. */
static bool has_symbolic_operand(const char *mnemonic) {
  static const struct {
    const char *name;
  } rows[] = {{"s_waitcnt"}, {"s_wait_alu"}, {"s_delay_alu"}, {"s_sendmsg"}, {"s_version"}};
  return FIND_ROW(rows, mnemonic) != NULL;
}

static WfStatus decode_operation(Context *cx, const Isa *isa, const char *text, uint32_t first_word,
                                 Instruction *instruction) {
  const size_t name_length = strcspn(text, " ");
  uint32_t traits = 0;
  Line mnemonic = format_line("%.*s", (int)strip_encoding(text, name_length, &traits), text);
  if (is_rdna(isa))
    mnemonic = respell_rdna(mnemonic);
  instruction->mnemonic = copy_bytes(cx, mnemonic.text, strlen(mnemonic.text)).data;
  if (!instruction->mnemonic)
    return cx->status;

  instruction->traits = traits;
  instruction->immediate = (int32_t)bit_field(first_word, 0, 16);
  instruction->is_parsed = has_symbolic_operand(instruction->mnemonic) ||
                           parse_operands(text + name_length, instruction);
  return WF_OK;
}

/* OPERATION | OPERATION :: OPERATION */
static WfStatus decode_text(Context *cx, const Isa *isa, const char *printed, uint32_t first_word,
                            Instruction *instruction) {
  const char *text = printed + strspn(printed, " \t");
  size_t length = strlen(text);
  while (length && text[length - 1] == ' ')
    length--;
  instruction->text = copy_bytes(cx, text, length).data;
  if (!instruction->text)
    return cx->status;
  const char *joint = strstr(text, " :: ");
  if (!joint)
    return decode_operation(cx, isa, text, first_word, instruction);

  Instruction *partner = allocate(cx, 1, sizeof *partner);
  if (!partner)
    return cx->status;
  *partner = *instruction;
  TRY(decode_operation(cx, isa, joint + strlen(" :: "), first_word, partner));
  instruction->partner = partner;
  return decode_operation(cx, isa, format_line("%.*s", (int)(joint - text), text).text, first_word,
                          instruction);
}

/* LLVM tries its longest encodings first if it is given enough bytes, and on RDNA that takes most
 * of its time. So it gets two words where there can be no third. */
static size_t most_bytes_of(const Isa *isa, const uint32_t *words) {
  enum { FIRST_LONG = 0x30, DS = 0x36, RDNA_VOP3P = 0x33, RDNA_VOP3 = 0x35 };
  enum { FIRST_DPP = 0xe9, LITERAL = 0xff }; /* a source that adds a word is in this range */
  const uint32_t encoding = words[0] >> 26;
  const bool has_sources = is_rdna(isa) && (encoding == RDNA_VOP3 || encoding == RDNA_VOP3P);
  bool is_short = encoding < FIRST_LONG || encoding == DS || has_sources;
  for (uint32_t i = 0; has_sources && i < 3; i++) {
    const uint32_t source = bit_field(words[1], 9 * i, 9);
    is_short &= source < FIRST_DPP || source > LITERAL;
  }
  return (size_t)(is_short ? 2 : MAX_INSTRUCTION_WORDS) * WORD_BYTES;
}

static WfStatus decode_one(Context *cx, const Isa *isa, LLVMDisasmContextRef disassembler,
                           Bytes rest, uint64_t address, Instruction *instruction) {
  uint32_t words[MAX_INSTRUCTION_WORDS] = {0};
  const size_t available = (size_t)min_i64((int64_t)rest.size, sizeof words);
  memcpy(words, rest.data, available);
  char text[TEXT_BYTES];
  size_t bytes = 0;
  if (is_safe_to_disassemble(isa, words))
    bytes = LLVMDisasmInstruction(disassembler, (uint8_t *)words, most_bytes_of(isa, words),
                                  address, text, sizeof text);
  if (!bytes || bytes > available) {
    snprintf(text, sizeof text, ".long 0x%08" PRIx32, words[0]);
    bytes = WORD_BYTES;
  }
  *instruction = unknown_instruction(NULL, NULL, address, (int32_t)bytes);
  TRY(decode_text(cx, isa, text, words[0], instruction));
  describe_effects(isa, instruction);
  return WF_OK;
}

WfStatus decode_code(Context *cx, const Isa *isa, Bytes bytes, uint64_t address, Code *code) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialize_llvm);
  Instruction *instructions = allocate(cx, bytes.size / WORD_BYTES + 1, sizeof(Instruction));
  if (!instructions)
    return cx->status;
  const char *features = is_rdna(isa) ? "+real-true16" : ""; /* names the halves of registers */
  LLVMDisasmContextRef disassembler =
      LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa", isa->name, features, NULL, 0, NULL, NULL);
  if (!disassembler)
    return fail(cx, WF_UNSUPPORTED, "LLVM has no disassembler for %s", isa->name);

  WfStatus status = WF_OK;
  int32_t count = 0;
  size_t at = 0;
  while (status == WF_OK && at + WORD_BYTES <= bytes.size) {
    const Bytes rest = {bytes.data + at, bytes.size - at};
    status = decode_one(cx, isa, disassembler, rest, address + at, &instructions[count]);
    at += instructions[count++].bytes;
  }
  LLVMDisasmDispose(disassembler);
  instructions[count] = unknown_instruction("the end of the code", "", address + at, 0);

  *code = (Code){instructions, count, isa};
  for (int32_t i = 0; status == WF_OK && i < count; i++)
    if (has_trait(&instructions[i], TRAIT_RELATIVE))
      instructions[i].target = find_instruction(*code, branch_address(&instructions[i]));
  return status;
}

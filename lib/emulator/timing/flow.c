#include "emulator/timing/flow.h"

static bool ends_block(const Instruction *instruction) {
  return instruction->unit == UNIT_BRANCH || instruction->unit == UNIT_END;
}

static int32_t target_within(const Kernel *kernel, const Instruction *instruction) {
  const int32_t target = instruction->unit == UNIT_BRANCH ? instruction->target : NO_TARGET;
  return target >= kernel->entry && target < kernel->end ? target : NO_TARGET;
}

WfStatus find_flow(Context *cx, Code code, const Kernel *kernel, Flow *flow) {
  bool *leads = allocate(cx, code.count + 1, sizeof *leads);
  int32_t *block_of = allocate(cx, code.count + 1, sizeof *block_of);
  Block *blocks = allocate(cx, kernel->end - kernel->entry + 1, sizeof *blocks);
  if (!leads || !block_of || !blocks)
    return WF_SYSTEM;
  for (int32_t i = kernel->entry; i < kernel->end; i++) {
    const int32_t target = target_within(kernel, &code.instructions[i]);
    leads[i + 1] |= ends_block(&code.instructions[i]);
    if (target != NO_TARGET)
      leads[target] = true;
  }

  int32_t last = 0;
  blocks[0] = (Block){kernel->entry, kernel->entry, {NO_BLOCK, NO_BLOCK}};
  for (int32_t i = kernel->entry; i < kernel->end; i++) {
    if (leads[i] && i > kernel->entry)
      blocks[++last] = (Block){i, i, {NO_BLOCK, NO_BLOCK}};
    blocks[last].end++;
    block_of[i] = last;
  }
  for (Block *block = blocks; block <= &blocks[last] && block->end > block->first; block++) {
    const Instruction *final = &code.instructions[block->end - 1];
    const int32_t target = target_within(kernel, final);
    if (target != NO_TARGET)
      block->next[0] = block_of[target];
    if (block->end < kernel->end && (!ends_block(final) || has_trait(final, TRAIT_CONDITIONAL)))
      block->next[1] = block_of[block->end];
  }
  *flow = (Flow){code, blocks, last + 1, block_of};
  return WF_OK;
}

static int32_t open_successor(const Block *block, const bool *closed) {
  for (int32_t i = 0; i < 2; i++)
    if (block->next[i] != NO_BLOCK && !closed[block->next[i]])
      return block->next[i];
  return NO_BLOCK;
}

/* No block is both listed and on the stack, so the stack can grow down from the end of `order`. */
int32_t list_in_postorder(const Flow *flow, int32_t start, bool *closed, int32_t *order) {
  int32_t count = 0, top = flow->block_count;
  for (int32_t next = closed[start] ? NO_BLOCK : start;;) {
    if (next != NO_BLOCK) {
      closed[next] = true;
      order[--top] = next;
    } else if (top < flow->block_count) {
      order[count++] = order[top++];
    }
    if (top == flow->block_count)
      return count;
    next = open_successor(&flow->blocks[order[top]], closed);
  }
}

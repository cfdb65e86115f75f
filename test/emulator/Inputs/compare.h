/* The kernel that evaluates every line at every sample, and the host program that checks it. */
#ifndef COMPARE_H
#define COMPARE_H

#ifdef __AMDGCN__

/* With UNIFORM all lanes take the same sample, so LLVM uses the scalar unit where it can. */
__attribute__((amdgpu_kernel, flatten, visibility("protected"))) void test(u64 *out) {
  const u32 line = __builtin_amdgcn_workgroup_id_x();
#ifdef UNIFORM
  for (u32 sample = 0; sample < SAMPLES; sample++)
#else
  for (u32 sample = __builtin_amdgcn_workitem_id_x(); sample < SAMPLES; sample += WAVE)
#endif
    out[line * SAMPLES + sample] = evaluate(line, sample);
}

#else

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static int print_launch(const char *chip) {
  printf("{\"arch\": \"%s\", \"tensors\": {\"out\": {\"dtype\": \"i32\", \"shape\": [%d], "
         "\"role\": \"out\"}}, \"launches\": [{\"kernel\": \"test\", \"grid\": [%d, 1, 1], "
         "\"block\": [%d, 1, 1], \"dynamic_lds_bytes\": 0, "
         "\"args\": [{\"offset\": 0, \"tensor\": \"out\"}]}]}\n",
         chip, 2 * LINES * SAMPLES, LINES, WAVE);
  return 0;
}

static int check(const char *path) {
  static u64 results[LINES][SAMPLES];
  FILE *file = fopen(path, "rb");
  if (!file)
    return 1;
  const bool is_read =
      !fseek(file, -(long)sizeof results, SEEK_END) && fread(results, sizeof results, 1, file) == 1;
  fclose(file);
  int wrong_lines = 0;
  for (u32 line = 0; is_read && line < LINES; line++)
    for (u32 sample = 0; sample < SAMPLES; sample++)
      if (results[line][sample] != evaluate(line, sample)) {
        printf("line %u, sample %u: emulated 0x%" PRIx64 ", host 0x%" PRIx64 "\n", line, sample,
               results[line][sample], evaluate(line, sample));
        wrong_lines++;
        break;
      }
  return !is_read || wrong_lines;
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  return strcmp(argv[1], "launch") == 0 ? print_launch(argv[2]) : check(argv[2]);
}

#endif
#endif

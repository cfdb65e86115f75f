/* api-bad-values CHIP DEVICE: gives kernels run-time values that the host cannot check.
 *
 * Every other input is 0, so a row of a result is finite unless it was poisoned. Each buffer is no
 * larger than declared, so the emulator faults on any access past it. */
#include "check.h"

enum { MAX_BUFFERS = 16, MAX_INPUTS = 3, MAX_VALUES = 8, UNWRITTEN = 0x55 };

#define SPLIT " perf_config=attn:v3:32,32,32,16,32,32,16,8,2,4,2,0,1"
#define PACKED "varlen=true g=3 seq_len_q=2 seq_len_k=4"
#define CACHED "layout=bshd g=3 seq_len_q=2 seq_len_k=32 mask_type=bottom_right_causal"
#define PAGED CACHED " page_size=16 num_pages=6"

typedef struct {
  const char *name;
  int32_t values[MAX_VALUES];
} Input;

static const struct {
  const char *operation, *fields;
  Input inputs[MAX_INPUTS];
  const char *queries, *keys; /* N for each token whose results are NaN */
} cases[] = {
    {"attention", PAGED, {{"page_table", {0, 1, 2, -1, 4, 5}}}, "..NN.."},
    {"attention", PAGED SPLIT, {{"page_table", {6, 1, 2, 3, 4, INT32_MAX}}}, "NN..NN"},
    /* Only the second row sees the page. */
    {"attention",
     PAGED " with-current-seq-len=true",
     {{"page_table", {0, -1, 2, -1, 4, -1}}, {"current_seq_len", {15, 16, -1}}},
     "..NN.."},
    /* A page left of every window may have been freed. */
    {"attention", PAGED " window_left=14", {{"page_table", {-1, 1, -1, 3, 4, -1}}}, "....NN"},
    {"attention",
     CACHED " with-current-seq-len=true",
     {{"current_seq_len", {32, 31, 0}}},
     "NN...."},
    {"attention",
     CACHED " with-current-seq-len=true" SPLIT,
     {{"current_seq_len", {0, 31, INT32_MAX}}},
     "....NN"},

    /* Too many queries, more even than the three longest sequences have. */
    {"attention",
     PACKED,
     {{"cu_seqlens_q", {0, 1, 7, 9}}, {"cu_seqlens_k", {0, 1, 2, 3}}},
     ".NNNNNN..",
     "..."},
    {"attention",
     PACKED SPLIT,
     {{"cu_seqlens_q", {0, 1, 7, 9}}, {"cu_seqlens_k", {0, 1, 2, 3}}},
     ".NNNNNN..",
     "..."},
    /* Too many keys. */
    {"attention",
     PACKED,
     {{"cu_seqlens_q", {0, 2, 3, 5}}, {"cu_seqlens_k", {0, 5, 6, 7}}},
     "NN...",
     "......."},
    /* Offsets past the buffers. */
    {"attention",
     PACKED,
     {{"cu_seqlens_q", {0, 2, 3, 5}}, {"cu_seqlens_k", {0, 1, 2, 3}}},
     "...N",
     "..."},
    {"attention",
     PACKED SPLIT,
     {{"cu_seqlens_q", {0, 2, 3, 5}}, {"cu_seqlens_k", {0, 1, 2, 4}}},
     "...NN",
     "..."},
    {"attention",
     PACKED,
     {{"cu_seqlens_q", {0, 2, -7, 5}}, {"cu_seqlens_k", {0, 1, 2, 3}}},
     "..NNN",
     "..."},

    /* An inner offset that is too small would give the next sequence the first one's rows or keys.
     */
    {"attention",
     PACKED,
     {{"cu_seqlens_q", {0, 2, 3, 5}}, {"cu_seqlens_k", {0, 2, 0, 4}}},
     "..NNN",
     "...."},
    {"attention",
     PACKED " dynamic=g",
     {{"cu_seqlens_q", {0, 1, 0, 2}}, {"cu_seqlens_k", {0, 1, 2, 3}}},
     ".N",
     "..."},
    {"attention_bwd",
     PACKED,
     {{"cu_seqlens_q", {0, 2, 3, 5}}, {"cu_seqlens_k", {0, 2, 0, 4}}},
     "..NNN",
     "..NN"},

    /* A last offset that is too small. Padding with 0 leaves the earlier sequences right. */
    {"attention",
     PACKED,
     {{"cu_seqlens_q", {0, 2, 0, 0}}, {"cu_seqlens_k", {0, 1, 0, 0}}},
     "..NN",
     "..."},
    {"attention_bwd",
     PACKED " dynamic=g",
     {{"cu_seqlens_q", {0, 2, 3, 0}}, {"cu_seqlens_k", {0, 1, 2, 0}}},
     "...N",
     "..N"},
    {"attention",
     PACKED " return_lse=false",
     {{"cu_seqlens_q", {0, 2, 4, 3}}, {"cu_seqlens_k", {0, 1, 2, 3}}},
     "..NNN",
     "..."},

    /* With a dynamic batch size there is a work list, and a mask of zeros leaves no tile to visit.
     */
    {"attention", PAGED " dynamic=g", {{"page_table", {0, 1, 2, -1, 4, 5}}}, "..NN.."},
    {"attention", PAGED " with-attn-mask=true", {{"page_table", {0, 1, 2, -1, 4, 5}}}, "..NN.."},
    {"attention_bwd",
     PACKED " dynamic=g with-key-range=true",
     {{"cu_seqlens_q", {0, 1, 7, 9}}, {"cu_seqlens_k", {0, 1, 3, 4}}},
     ".NNNNNN..",
     ".NN."},

    /* Used lengths that are negative, or pass their slot or the longest. A slot may be longer. */
    {"attention",
     PACKED " with-seqused-q=true",
     {{"cu_seqlens_q", {0, 2, 9, 10}}, {"cu_seqlens_k", {0, 1, 2, 3}}, {"seqused_q", {-1, 1, 2}}},
     "NN.......N",
     "..."},
    {"attention",
     PACKED " with-seqused-q=true dynamic=g" SPLIT,
     {{"cu_seqlens_q", {0, 4, 7, 9}},
      {"cu_seqlens_k", {0, 1, 2, 3}},
      {"seqused_q", {3, 0, INT32_MIN}}},
     "NNNN...NN",
     "..."},
    {"attention",
     PACKED " with-seqused-k=true page_size=4",
     {{"cu_seqlens_q", {0, 2, 3, 5}}, {"seqused_k", {5, 4, -1}}},
     "NN.NN"},
    {"attention_bwd",
     PACKED " with-seqused-k=true",
     {{"cu_seqlens_q", {0, 2, 3, 5}}, {"cu_seqlens_k", {0, 6, 8, 9}}, {"seqused_k", {1, 3, 0}}},
     "..N..",
     "......NN."},

    {"attention_bwd",
     PACKED,
     {{"cu_seqlens_q", {0, 1, 7, 9}}, {"cu_seqlens_k", {0, 1, 3, 4}}},
     ".NNNNNN..",
     ".NN."},
    {"attention_bwd",
     PACKED,
     {{"cu_seqlens_q", {0, 2, 3, 5}}, {"cu_seqlens_k", {0, 1, 2, 6}}},
     "...NN",
     "..NN"},
};

static WfDevice *device;

static bool is_of_keys(const char *name) { return strchr("kv", name[strlen(name) - 1]); }

/* The tensors are f16, and each has two heads. */
static void check_result(const WfTensorInfo *tensor, const WfBuffer *buffer, const char *tokens) {
  uint16_t *data = malloc(buffer->size);
  OK(wf_device_download(device, data, buffer->address, buffer->size, &error));
  const size_t count = buffer->size / sizeof *data, length = strlen(tokens);
  const bool is_lse = !strcmp(tensor->name, "lse");
  for (size_t i = 0; i < count; i++) {
    const size_t token = !is_lse                    ? i / (count / length)
                         : tensor->packed_axis >= 0 ? i % length
                                                    : i / 4 * 2 + i % 2;
    CHECK(data[i] != (UNWRITTEN << 8 | UNWRITTEN));
    CHECK(((data[i] & 0x7FFF) > 0x7C00) == (tokens[token] == 'N'));
  }
  free(data);
}

static WfBuffer make_buffer(const WfTensorInfo *tensor, const char *tokens,
                            const Input inputs[MAX_INPUTS]) {
  WfBuffer buffer = {tensor->name, .size = tensor->size};
  if (tensor->packed_axis >= 0)
    buffer.size = tensor->size / (size_t)tensor->shape[tensor->packed_axis] * strlen(tokens);
  char *data = malloc(buffer.size);
  memset(data, tensor->is_output ? UNWRITTEN : 0, buffer.size);
  for (const Input *input = inputs; input < inputs + MAX_INPUTS; input++)
    if (input->name && !strcmp(input->name, tensor->name))
      memcpy(data, input->values, buffer.size);
  OK(wf_device_allocate(device, buffer.size, &buffer.address, &error));
  OK(wf_device_upload(device, buffer.address, data, buffer.size, &error));
  free(data);
  return buffer;
}

static void run_case(const char *chip, size_t index) {
  char fields[512];
  snprintf(fields, sizeof fields,
           "arch=%s t=f16 num_heads_q=2 head_dim_qk=16 head_dim_v=16 return_lse=true %s", chip,
           cases[index].fields);
  WfProblem *problem = describe(cases[index].operation, fields);
  WfKernel *kernel = compile(problem, "cache");
  WfLauncher *launcher;
  OK(wf_launcher_create(device, kernel, &launcher, &error));
  WfBuffer buffers[MAX_BUFFERS];
  const char *tokens[MAX_BUFFERS];
  const int32_t count = wf_kernel_info(kernel)->tensor_count;
  for (int32_t i = 0; i < count; i++) {
    const WfTensorInfo *tensor = wf_kernel_tensor(kernel, i);
    tokens[i] = is_of_keys(tensor->name) ? cases[index].keys : cases[index].queries;
    buffers[i] = make_buffer(tensor, tokens[i], cases[index].inputs);
  }
  WfLaunchArguments arguments = {sizeof arguments, buffers, (size_t)count,
                                 .workspace_size = wf_kernel_info(kernel)->workspace_size};
  OK(wf_device_allocate(device, arguments.workspace_size + 1, &arguments.workspace, &error));
  OK(wf_launch(launcher, &arguments, &error));
  OK(wf_device_wait(device, NULL, &error));
  for (int32_t i = 0; i < count; i++) {
    if (wf_kernel_tensor(kernel, i)->is_output)
      check_result(wf_kernel_tensor(kernel, i), &buffers[i], tokens[i]);
    OK(wf_device_free(device, buffers[i].address, &error));
  }
  OK(wf_device_free(device, arguments.workspace, &error));
  wf_launcher_destroy(launcher);
  wf_kernel_destroy(kernel);
  wf_problem_destroy(problem);
}

int main(int argc, char **argv) {
  CHECK(argc == 3);
  OK(wf_device_open(argv[2], argv[1], &device, &error));
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    printf("case %zu\n", i);
    fflush(stdout);
    run_case(argv[1], i);
  }
  wf_device_close(device);
}

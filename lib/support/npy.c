#include "support/npy.h"

#include "support/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = 6, VERSION_BYTES = 2, HEADER_ALIGNMENT = 64 };

typedef struct {
  char kind; /* NumPy's f, i, u or b */
  int32_t item_bytes;
  bool big_endian, column_major;
  Tensor array; /* its shape alone */
  Bytes items;
} Header;

static uint64_t read_unsigned(const char *from, int32_t bytes, bool big_endian) {
  uint64_t value = 0;
  for (int32_t i = 0; i < bytes; i++)
    value = value << 8 | (uint8_t)from[big_endian ? i : bytes - 1 - i];
  return value;
}

/* The text of the value that follows `key` in the header's dictionary. */
static const char *value_of(const char *dictionary, const char *key) {
  const char *found = strstr(dictionary, key);
  const char *colon = found ? strchr(found, ':') : NULL;
  return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

static WfStatus parse_item_type(Context *cx, const char *text, Header *header) {
  if (strlen(text) >= 5 && strchr("<>|=", text[1]) && text[4] == text[0]) {
    header->big_endian = text[1] == '>';
    header->kind = text[2];
    header->item_bytes = text[3] - '0';
    const char *sizes = header->kind == 'f' ? "248" : strchr("iub", header->kind) ? "1248" : "";
    if (strchr(sizes, text[3]))
      return WF_OK;
  }
  if (*text && text[1] && (text[2] == 'V' || after_prefix(text + 2, "f1'")))
    return fail(
        cx, WF_INVALID,
        "its element type %.*s is raw bytes, which is how NumPy saves bf16 and FP8; save it "
        "as float32, with array.astype(numpy.float32) or tensor.float().numpy()",
        (int32_t)strcspn(text, ",}"), text);
  return fail(cx, WF_INVALID, "its element type %.*s is not a float, an integer or a boolean",
              (int32_t)strcspn(text, ",}"), text);
}

static WfStatus parse_shape(Context *cx, const char *text, Tensor *array) {
  if (*text++ != '(')
    return fail(cx, WF_INVALID, "its header has no shape");
  while (*(text += strspn(text, " ,L")) != ')') {
    if (!isdigit((uint8_t)*text) || array->rank == MAX_RANK)
      return fail(cx, WF_INVALID, "its shape is not a list of at most %d sizes", MAX_RANK);
    char *end;
    array->shape[array->rank++] = strtoll(text, &end, 10);
    text = end;
  }
  return WF_OK;
}

static WfStatus parse_header(Context *cx, Bytes file, Header *header) {
  if (file.size < MAGIC_BYTES + VERSION_BYTES + 4 || memcmp(file.data, magic, MAGIC_BYTES) != 0)
    return fail(cx, WF_INVALID, "it is not a .npy file");
  const int32_t length_bytes = file.data[MAGIC_BYTES] == 1 ? 2 : 4;
  const size_t start = MAGIC_BYTES + VERSION_BYTES + length_bytes;
  const size_t length = read_unsigned(file.data + start - length_bytes, length_bytes, false);
  if (length > file.size - start)
    return fail(cx, WF_INVALID, "it ends inside its header");
  const char *dictionary = copy_bytes(cx, file.data + start, length).data;
  if (!dictionary)
    return WF_SYSTEM;
  header->items = (Bytes){file.data + start + length, file.size - start - length};
  header->column_major = after_prefix(value_of(dictionary, "fortran_order"), "True");
  TRY(parse_item_type(cx, value_of(dictionary, "descr"), header));
  return parse_shape(cx, value_of(dictionary, "shape"), &header->array);
}

WfStatus read_npy_shape(Context *cx, Bytes file, Tensor *array) {
  Header header = {0};
  TRY(parse_header(cx, file, &header));
  *array = header.array;
  return WF_OK;
}

Tensor without_unit_dimensions(const Tensor *tensor) {
  Tensor squeezed = {0};
  for (int32_t i = 0; i < tensor->rank; i++)
    if (tensor->shape[i] != 1)
      squeezed.shape[squeezed.rank++] = tensor->shape[i];
  return squeezed;
}

static int64_t column_major_index(const Tensor *array, int64_t row_major) {
  int64_t index = 0;
  for (int32_t i = array->rank - 1; i >= 0; row_major /= array->shape[i--])
    index = index * array->shape[i] + row_major % array->shape[i];
  return index;
}

static double item_value(const Header *header, int64_t index) {
  const int32_t bytes = header->item_bytes, unused_bits = 64 - 8 * bytes;
  const uint64_t bits =
      read_unsigned(header->items.data + index * bytes, bytes, header->big_endian);
  if (header->kind == 'f')
    return decode_value(bytes == 8 ? DTYPE_F64 : bytes == 4 ? DTYPE_F32 : DTYPE_F16, bits);
  return header->kind == 'i' ? (double)((int64_t)(bits << unused_bits) >> unused_bits)
                             : (double)bits;
}

static WfStatus refuse_element(Context *cx, const Tensor *tensor, DType type, int64_t index,
                               double value) {
  Tensor place = *tensor;
  for (int64_t axis = 0, stride = tensor_elements(tensor); axis < tensor->rank; axis++) {
    stride /= tensor->shape[axis];
    place.shape[axis] = index / stride % tensor->shape[axis];
  }
  const char *name = dtype_name(type);
  const Line cause =
      dtype_is_integer(type) ? format_line("is not an %s", name)
      : type == DTYPE_F8E8M0FNU
          ? format_line("is no block scale: want a power of two from 2^-127 to 2^127")
      : isnan(value)
          ? format_line("%s cannot hold: it has no NaN", name)
          : format_line("%s cannot hold: its largest value is %g", name, dtype_largest(type));
  return fail(cx, WF_INVALID, "%s%s: element %" PRId64 " is %.10g, which %s", tensor->name,
              shape_text(&place).text, index, value, cause.text);
}

WfStatus decode_npy(Context *cx, Bytes file, const Tensor *tensor, DType read_as, void *data) {
  Header header = {0};
  TRY(parse_header(cx, file, &header));
  const Tensor given = without_unit_dimensions(&header.array);
  const Tensor wanted = without_unit_dimensions(tensor);
  if (!same_text(shape_text(&given).text, shape_text(&wanted).text))
    return fail(cx, WF_INVALID, "its shape is %s, but tensor %s is %s",
                shape_text(&header.array).text, tensor->name, shape_text(tensor).text);
  const int64_t count = tensor_elements(tensor);
  if ((int64_t)header.items.size != count * header.item_bytes)
    return fail(cx, WF_INVALID, "it has %zu bytes of data, but its shape needs %" PRId64,
                header.items.size, count * header.item_bytes);
  for (int64_t i = 0; i < count; i++) {
    const double value =
        item_value(&header, header.column_major ? column_major_index(&given, i) : i);
    if (!dtype_holds(read_as, value))
      return refuse_element(cx, tensor, read_as, i, value);
    store_element(tensor->dtype, data, i, encode_value(tensor->dtype, value));
  }
  return WF_OK;
}

WfStatus encode_npy(Context *cx, const Tensor *tensor, const void *data, Bytes *file) {
  const DType stored = dtype_is_integer(tensor->dtype) ? DTYPE_I32
                       : tensor->dtype == DTYPE_F64    ? DTYPE_F64
                                                       : DTYPE_F32;
  const int32_t item_bytes = dtype_bits(stored) / 8;
  Line dictionary = format_line("{'descr': '<%c%d', 'fortran_order': False, 'shape': (",
                                stored == DTYPE_I32 ? 'i' : 'f', item_bytes);
  for (int32_t i = 0; i < tensor->rank; i++)
    APPEND(dictionary.text, "%" PRId64 ", ", tensor->shape[i]);
  APPEND(dictionary.text, "), }");
  const size_t start = MAGIC_BYTES + VERSION_BYTES + 2;
  while ((start + strlen(dictionary.text) + 1) % HEADER_ALIGNMENT)
    APPEND(dictionary.text, " ");
  APPEND(dictionary.text, "\n");

  const size_t length = strlen(dictionary.text);
  const int64_t count = tensor_elements(tensor);
  char *bytes = allocate(cx, start + length + item_bytes * count, 1);
  if (!bytes)
    return WF_SYSTEM;
  const uint8_t version_and_length[] = {1, 0, (uint8_t)length, (uint8_t)(length >> 8)};
  char *items = mempcpy(bytes, magic, MAGIC_BYTES);
  items = mempcpy(items, version_and_length, sizeof version_and_length);
  items = mempcpy(items, dictionary.text, length);
  for (int64_t i = 0; i < count; i++) {
    const double value = decode_value(tensor->dtype, load_element(tensor->dtype, data, i));
    store_element(stored, items, i, encode_value(stored, value));
  }
  *file = (Bytes){bytes, start + length + item_bytes * count};
  return WF_OK;
}

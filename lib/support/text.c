#include "support/text.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

Line format_line(const char *format, ...) {
  Line line;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line.text, sizeof line.text, format, arguments);
  va_end(arguments);
  return line;
}

void append(char *buffer, size_t size, const char *format, ...) {
  const size_t used = strlen(buffer);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(buffer + used, size - used, format, arguments);
  va_end(arguments);
}

WfStatus add_text(Context *cx, LongText *text, Bytes more) {
  const size_t size = text->bytes.size + more.size;
  char *data = (char *)text->bytes.data;
  if (size >= text->capacity) {
    data = allocate(cx, 2 * size + 1, 1);
    if (!data)
      return WF_SYSTEM;
    if (text->bytes.size)
      memcpy(data, text->bytes.data, text->bytes.size);
    text->capacity = 2 * size + 1;
  }
  if (more.size)
    memcpy(data + text->bytes.size, more.data, more.size);
  text->bytes = (Bytes){data, size};
  return WF_OK;
}

WfStatus add_line(Context *cx, LongText *text, const char *line) {
  TRY(add_text(cx, text, text_bytes(line)));
  return add_text(cx, text, text_bytes("\n"));
}

const char *after_prefix(const char *text, const char *prefix) {
  const size_t length = strlen(prefix);
  return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static bool is_blank(const char *text) { return text[strspn(text, " \t\r\n")] == '\0'; }

bool parse_integer(const char *text, int64_t *value) {
  char *end;
  errno = 0;
  *value = strtoll(text, &end, 10);
  return errno == 0 && end != text && is_blank(end);
}

bool parse_real(const char *text, double *value) {
  char *end;
  *value = strtod(text, &end);
  return isfinite(*value) && end != text && is_blank(end);
}

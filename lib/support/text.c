#include "support/text.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* The program round us may write its decimals with a comma. glibc allocates nothing for this. */
static locale_t plain_locale(void) { return newlocale(LC_ALL_MASK, "C", NULL); }

__attribute__((format(printf, 3, 0))) static void
print_plainly(char *buffer, size_t size, const char *format, va_list arguments) {
  const locale_t outer = uselocale(plain_locale());
  vsnprintf(buffer, size, format, arguments);
  uselocale(outer);
}

Line format_line(const char *format, ...) {
  Line line;
  va_list arguments;
  va_start(arguments, format);
  print_plainly(line.text, sizeof line.text, format, arguments);
  va_end(arguments);
  return line;
}

void append(char *buffer, size_t size, const char *format, ...) {
  const size_t used = strlen(buffer);
  va_list arguments;
  va_start(arguments, format);
  print_plainly(buffer + used, size - used, format, arguments);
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

char *take_line(char **text) {
  char *line = *text, *end = line + strcspn(line, "\r\n");
  *text = end + (after_prefix(end, "\r\n") ? 2 : *end != '\0');
  line[strcspn(line, "#\r\n")] = '\0';
  return line;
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
  *value = strtod_l(text, &end, plain_locale());
  return isfinite(*value) && end != text && is_blank(end);
}

#include "support/file.h"

#include "support/text.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static WfStatus fail_on(Context *cx, const char *action, const char *path) {
  return fail(cx, WF_SYSTEM, "cannot %s %s: %s", action, path, strerror(errno));
}

static WfStatus read_stream(Context *cx, FILE *stream, const char *path, Bytes *contents) {
  struct stat about;
  size_t capacity = fstat(fileno(stream), &about) == 0 ? (size_t)about.st_size + 4096 : 4096;
  for (*contents = (Bytes){"", 0};; capacity *= 2) {
    char *data = allocate(cx, capacity + 1, 1);
    if (!data)
      return WF_SYSTEM;
    memcpy(data, contents->data, contents->size);
    contents->data = data;
    contents->size += fread(data + contents->size, 1, capacity - contents->size, stream);
    if (ferror(stream))
      return fail_on(cx, "read", path);
    if (feof(stream))
      return WF_OK;
  }
}

WfStatus read_file(Context *cx, const char *path, Bytes *contents) {
  if (same_text(path, "-"))
    return read_stream(cx, stdin, "standard input", contents);
  FILE *stream = fopen(path, "rb");
  if (!stream)
    return fail_on(cx, "read", path);
  const WfStatus status = read_stream(cx, stream, path, contents);
  fclose(stream);
  return status;
}

WfStatus take_as_text(Context *cx, const char *path, Bytes *contents) {
  const char *rest = after_prefix(contents->data, "\xEF\xBB\xBF");
  if (rest)
    *contents = (Bytes){rest, contents->size - (size_t)(rest - contents->data)};
  if (memchr(contents->data, '\0', contents->size))
    return fail(cx, WF_INVALID, "%s is not UTF-8 text", path);
  return WF_OK;
}

WfStatus read_text_file(Context *cx, const char *path, Bytes *contents) {
  TRY(read_file(cx, path, contents));
  return take_as_text(cx, path, contents);
}

/* A file is written beside its place and renamed. A device or a pipe has no draft. */
typedef struct {
  char place[PATH_MAX], draft[PATH_MAX + 32];
} Destination;

static void choose_destination(const char *path, int32_t serial, Destination *to) {
  if (!realpath(path, to->place))
    snprintf(to->place, sizeof to->place, "%s", path);
  struct stat about;
  const bool special = stat(path, &about) == 0 && !S_ISREG(about.st_mode);
  if (!special && !same_text(path, "-") && !after_prefix(path, "/dev/"))
    snprintf(to->draft, sizeof to->draft, "%s.%d-%d~", to->place, (int32_t)gettid(), serial);
}

static WfStatus write_contents(Context *cx, const OutputFile *file, const char *path) {
  const bool standard = same_text(path, "-");
  FILE *stream = standard ? stdout : fopen(path, "wb");
  if (!stream)
    return fail_on(cx, "write", file->path);
  const bool whole =
      fwrite(file->contents.data, 1, file->contents.size, stream) == file->contents.size;
  const bool closed = (standard ? fflush(stream) : fclose(stream)) == 0;
  return whole && closed ? WF_OK : fail_on(cx, "write", file->path);
}

static WfStatus write_then_rename(Context *cx, const OutputFile *files, int32_t count,
                                  Destination *to) {
  for (int32_t i = 0; i < count; i++) {
    choose_destination(files[i].path, i, &to[i]);
    for (int32_t earlier = 0; earlier < i; earlier++)
      if (to[i].draft[0] && same_text(to[i].place, to[earlier].place))
        return fail(cx, WF_INVALID, "two outputs would both go to %s", files[i].path);
    if (to[i].draft[0])
      TRY(write_contents(cx, &files[i], to[i].draft));
  }
  for (int32_t i = 0; i < count; i++)
    if (!to[i].draft[0])
      TRY(write_contents(cx, &files[i], files[i].path));
  for (int32_t i = 0; i < count; i++)
    if (to[i].draft[0] && rename(to[i].draft, to[i].place) != 0)
      return fail_on(cx, "write", files[i].path);
  return WF_OK;
}

WfStatus write_files(Context *cx, const OutputFile *files, int32_t count) {
  Destination *to = allocate(cx, count, sizeof *to);
  if (!to)
    return WF_SYSTEM;
  const WfStatus status = write_then_rename(cx, files, count, to);
  for (int32_t i = 0; i < count && status != WF_OK; i++)
    if (to[i].draft[0])
      unlink(to[i].draft);
  return status;
}

WfStatus write_file(Context *cx, const char *path, Bytes contents) {
  return write_files(cx, &(OutputFile){path, contents}, 1);
}

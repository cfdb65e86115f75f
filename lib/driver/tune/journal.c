#include "driver/tune/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static WfStatus fail_on(Context *cx, const Journal *journal) {
  return fail(cx, WF_SYSTEM, "cannot write %s: %s", journal->path, strerror(errno));
}

static int32_t count_tabs(Bytes text) {
  int32_t tabs = 0;
  for (size_t i = 0; i < text.size; i++)
    tabs += text.data[i] == '\t';
  return tabs;
}

static bool starts_with(Bytes text, const char *start, size_t size) {
  return text.size >= size && memcmp(text.data, start, size) == 0;
}

/* Moves `seen` past the whole lines, and notes the last header among them. */
static void follow_headers(Journal *journal, Bytes file) {
  const char *header = journal->header, *end;
  while ((end = memchr(file.data + journal->seen, '\n', file.size - journal->seen))) {
    const Bytes line = {file.data + journal->seen, (size_t)(end - file.data) - journal->seen};
    if (starts_with(line, header, strcspn(header, "\t")))
      journal->under_our_header =
          line.size == strlen(header) && starts_with(line, header, line.size);
    journal->seen += line.size + 1;
  }
}

/* What follows the last newline is a row that a writer died in, or one that someone typed. */
static WfStatus mend_end(Context *cx, Journal *journal, Bytes end, LongText *addition) {
  const Bytes header = text_bytes(journal->header);
  const bool unfinished = starts_with(header, end.data, end.size) ||
                          (journal->under_our_header && count_tabs(end) < count_tabs(header));
  if (!unfinished) {
    journal->seen += end.size;
    return add_line(cx, addition, "");
  }
  warn(cx, "%s ended in an unfinished row, which is %s", journal->path,
       journal->has_comments ? "now a comment" : "dropped");
  if (journal->has_comments) {
    TRY(add_text(cx, addition, text_bytes("# unfinished: ")));
    TRY(add_text(cx, addition, end));
    TRY(add_line(cx, addition, ""));
  }
  return ftruncate(journal->descriptor, (off_t)journal->seen) == 0 ? WF_OK : fail_on(cx, journal);
}

static WfStatus read_news(Context *cx, Journal *journal, Bytes file, LongText *addition) {
  const bool tabless = !memchr(file.data, '\t', file.size) && memchr(file.data, ',', file.size);
  if (!journal->seen && (tabless || memchr(file.data, '\0', file.size)))
    return fail(cx, WF_INVALID, "cannot add to %s: it is not UTF-8 text with tabs", journal->path);
  follow_headers(journal, file);
  const Bytes end = {file.data + journal->seen, file.size - journal->seen};
  return end.size ? mend_end(cx, journal, end, addition) : WF_OK;
}

/* Looks through what others have written since the last time. Leaves `seen` at the file's end. */
static WfStatus catch_up(Context *cx, Journal *journal, LongText *addition) {
  struct stat about;
  if (fstat(journal->descriptor, &about) != 0)
    return fail_on(cx, journal);
  if (!S_ISREG(about.st_mode))
    return fail(cx, WF_INVALID, "cannot write %s: it is not a plain file", journal->path);
  const size_t size = (size_t)about.st_size;
  journal->was_empty = size == 0;
  if (size < journal->seen)
    journal->seen = 0, journal->under_our_header = false;
  if (size == journal->seen)
    return WF_OK;
  void *contents = mmap(NULL, size, PROT_READ, MAP_PRIVATE, journal->descriptor, 0);
  if (contents == MAP_FAILED)
    return fail_on(cx, journal);
  const WfStatus status = read_news(cx, journal, (Bytes){contents, size}, addition);
  munmap(contents, size);
  return status;
}

static bool write_all(int descriptor, Bytes text) {
  while (text.size) {
    const ssize_t size = TEMP_FAILURE_RETRY(write(descriptor, text.data, text.size));
    if (size < 0)
      return false;
    text = (Bytes){text.data + size, text.size - size};
  }
  return true;
}

static WfStatus append_while_locked(Context *cx, Journal *journal, Bytes rows) {
  LongText addition = {0};
  TRY(catch_up(cx, journal, &addition));
  if (!journal->under_our_header && (rows.size || journal->was_empty))
    TRY(add_line(cx, &addition, journal->header));
  TRY(add_text(cx, &addition, rows));
  if (write_all(journal->descriptor, addition.bytes) &&
      (!journal->is_synced || fdatasync(journal->descriptor) == 0))
    return WF_OK;
  const WfStatus status = fail_on(cx, journal);
  return ftruncate(journal->descriptor, (off_t)journal->seen) == 0 ? status : WF_SYSTEM;
}

WfStatus append_rows(Context *cx, Journal *journal, Bytes rows) {
  /* Unlike flock's, this lock is not shared with the workers, and so ends with its holder. */
  if (TEMP_FAILURE_RETRY(fcntl(journal->descriptor, F_SETLKW, &(struct flock){F_WRLCK})) != 0)
    return fail(cx, WF_SYSTEM, "cannot lock %s: %s", journal->path, strerror(errno));
  Context own = {.on_warning = cx->on_warning};
  if (append_while_locked(&own, journal, rows) != WF_OK)
    record_failure(cx, own.status, "%s", own.message);
  release_context(&own);
  fcntl(journal->descriptor, F_SETLK, &(struct flock){F_UNLCK});
  return own.status;
}

WfStatus open_journal(Context *cx, Journal *journal) {
  journal->descriptor = open(journal->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  return journal->descriptor < 0 ? fail_on(cx, journal) : append_rows(cx, journal, (Bytes){0});
}

void close_journal(Journal *journal) {
  if (journal->descriptor > 0)
    close(journal->descriptor);
}

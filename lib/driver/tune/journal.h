/* A table that only grows, by whole rows, whoever else writes to it and however a writer ends. */
#ifndef WAVEFUSE_DRIVER_TUNE_JOURNAL_H
#define WAVEFUSE_DRIVER_TUNE_JOURNAL_H

#include "support/text.h"

typedef struct {
  const char *path;
  const char *header; /* is repeated whenever the last one in the file differs */
  bool has_comments;  /* then an unfinished row is kept as one */
  bool is_synced;     /* with the disk, after each row */

  int descriptor;
  bool was_empty;
  size_t seen; /* the bytes that have been looked through */
  bool under_our_header;
} Journal;

/* Takes the first four fields. Makes the file if need be, and mends its end. */
WfStatus open_journal(Context *cx, Journal *journal);

/* The rows end with a newline. If they cannot all be written, none is. */
WfStatus append_rows(Context *cx, Journal *journal, Bytes rows);

void close_journal(Journal *journal);

#endif

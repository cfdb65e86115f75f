/* Reading the last column of a tuning key, in any order of its fields and any form that it has had.
 */
#ifndef WAVEFUSE_PROBLEM_KEY_H
#define WAVEFUSE_PROBLEM_KEY_H

#include "problem/problem.h"

enum { MAX_SETTINGS = 128 };

typedef struct {
  const char *name, *value; /* the value is null after a bare flag */
  const Field *field;       /* once it is bound; null if the op has none */
} Setting;

typedef struct {
  uint32_t count;
  Setting items[MAX_SETTINGS];
} Settings;

static inline const char *name_in_key(const Field *field) {
  return field->key_name ? field->key_name : field->name;
}

static inline bool is_in_key(const Field *field) {
  return field->uses & (IN_KEY | IN_KEY_IF_SET | IN_KEY_IF_SWITCHED);
}

/* Takes "-name value", "-name=value" and a bare "-name", which stay in `text`. */
WfStatus split_settings(Context *cx, char *text, Settings *settings);

/* Finds each setting's field. Returns how many have none, plus how many required ones are absent.
 */
int32_t bind_settings(const Op *op, Settings *settings);

/* Sets the bound fields over what `problem` holds, and does not check the whole. */
WfStatus apply_settings(Context *cx, const Settings *settings, Problem *problem);

/* All of that, and the check. */
WfStatus parse_key(Context *cx, const char *text, Problem *problem);

/* For many keys that do not name their ops. */
typedef struct {
  Problem blanks[OP_COUNT];
  OpKind likeliest;
} KeyReader;

void start_key_reader(KeyReader *reader);

/* The op is the one whose flags these are. Normalizes the problem, which borrows from `text`. */
WfStatus parse_any_key(Context *cx, KeyReader *reader, const char *arch, char *text,
                       Problem *problem);

/* The problem with its fields as a key gives them. It borrows from `words`. */
Problem keyed_problem(const Problem *problem, KeyWords *words);

/* The same for two normalized problems if their ops and their keys' last columns are. */
uint64_t key_identity(const Problem *problem);

/* One identity from two things. */
uint64_t join_number(uint64_t identity, uint64_t number);
uint64_t join_text(uint64_t identity, const char *text);

#endif

/* A tuning DB with a lookup in it, and the same text as a .debug file. */
#include "fuzz.h"

#include "driver/tune/debug_file.h"
#include "problem/key.h"
#include "tuning/database.h"

static WfStatus use_record(Context *cx, const Visitor *visitor, const Sheet *sheet,
                           const Record *record) {
  (void)cx, (void)visitor, (void)sheet;
  device_problem_identity(&record->problem);
  return WF_OK;
}

WfStatus consume(Context *cx, Bytes input) {
  const Line path = as_file(input);
  LongText warnings = {0};
  for (int32_t as_grouped = 0; as_grouped < 2; as_grouped++) {
    Sheet sheet;
    TRY(open_sheet(cx, path.text, &sheet));
    read_debug_rows(cx, &sheet, as_grouped, &(Visitor){use_record, NULL, &warnings});
    forget_failure(cx);
  }
  Problem problem = default_problem(OP_GEMM);
  problem.arch = "gfx950";
  Database db;
  const DbRow *row;
  TRY(parse_key(cx, "-t f16 -m 8 -n 8 -k 8", &problem));
  TRY(load_database(cx, path.text, &db, &warnings));
  return find_db_row(cx, &db, &problem, &row, &warnings);
}

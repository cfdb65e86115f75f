#include "config/config.h"

#include "support/field.h"
#include "support/integers.h"

#define AT(member) offsetof(Config, member)

enum { V1 = 1 << 1, V2 = 1 << 2, V3 = 1 << 3, NEWEST_VERSION = 3, MAX_TILE = 1024 };

/* In the text's order. `uses` holds the versions that have the field. */
static const Field fields[] = {
    {"mPerBlockG0", FIELD_INTEGER, AT(m_per_block), .minimum = 1, .uses = V1 | V2 | V3},
    {"mPerBlockG1", FIELD_INTEGER, AT(m_per_block_g1), .minimum = 1, .uses = V1 | V2 | V3},
    {"nPerBlockG0", FIELD_INTEGER, AT(n_per_block), .minimum = 1, .uses = V1 | V2 | V3},
    {"kpackPerBlock", FIELD_INTEGER, AT(kpack_per_block), .minimum = 1, .uses = V1 | V2 | V3},
    {"mPerWave", FIELD_INTEGER, AT(m_per_wave), .minimum = 1, .uses = V1 | V2 | V3},
    {"nPerWave", FIELD_INTEGER, AT(n_per_wave), .minimum = 1, .uses = V3},
    {"mnPerXdl", FIELD_INTEGER, AT(mn_per_xdl), .minimum = 1, .uses = V1 | V2 | V3},
    {"kpack", FIELD_INTEGER, AT(kpack), .minimum = 1, .uses = V1 | V2 | V3},
    {"splitK", FIELD_INTEGER, AT(split_k), "1", .minimum = 1, .uses = V2 | V3},
    {"schedule", FIELD_INTEGER, AT(schedule), "1", .minimum = 1, .uses = V2 | V3},
    {"outputSwizzle", FIELD_INTEGER, AT(output_swizzle), "2", .uses = V2 | V3},
    {"wavesPerEU", FIELD_INTEGER, AT(waves_per_eu), "0", .uses = V3},
    {"forceUnroll", FIELD_INTEGER, AT(force_unroll), .uses = V1 | V2 | V3},
    {0},
};

static WfStatus parse_fields(Context *cx, char *list, int32_t version, Config *config) {
  int32_t given = 1, wanted = 0;
  for (const char *letter = list; *letter; letter++)
    given += *letter == ',';
  for (const Field *field = fields; field->name; field++)
    wanted += (field->uses >> version & 1) != 0;
  if (given != wanted)
    return fail(cx, WF_INVALID, "version %d has %d fields, not %d", version, wanted, given);
  for (const Field *field = fields; field->name; field++)
    if (field->uses >> version & 1)
      TRY(parse_field(cx, field, strsep(&list, ","), config));
  return WF_OK;
}

/* Before version 3 there are up to four waves, as many of them along M as fit. */
static void infer_wave_tile(Config *config) {
  const int32_t m_waves = min_i32(config->m_per_block / config->m_per_wave, 4);
  if (m_waves)
    config->m_per_wave = config->m_per_block / m_waves;
  config->n_per_wave = max_i32(config->n_per_block / (4 / max_i32(m_waves, 1)), config->mn_per_xdl);
}

static WfStatus check_divides(Context *cx, const char *part_name, int32_t part,
                              const char *whole_name, int32_t whole) {
  if (whole % part)
    return fail(cx, WF_MISFIT, "%s (%d) does not divide %s (%d)", part_name, part, whole_name,
                whole);
  return WF_OK;
}

WfStatus check_config(Context *cx, const Config *config) {
  if (max_i32(max_i32(config->m_per_block, config->m_per_block_g1), config->n_per_block) > MAX_TILE)
    return fail(cx, WF_MISFIT, "a tile may be at most %d long", MAX_TILE);
  TRY(check_divides(cx, "mPerWave", config->m_per_wave, "mPerBlockG0", config->m_per_block));
  TRY(check_divides(cx, "nPerWave", config->n_per_wave, "nPerBlockG0", config->n_per_block));
  TRY(check_divides(cx, "mnPerXdl", config->mn_per_xdl, "mPerWave", config->m_per_wave));
  TRY(check_divides(cx, "mnPerXdl", config->mn_per_xdl, "nPerWave", config->n_per_wave));
  TRY(check_divides(cx, "mnPerXdl", config->mn_per_xdl, "mPerBlockG1", config->m_per_block_g1));
  if (config->split_k > MAX_SPLITS)
    return fail(cx, WF_MISFIT, "splitK may be at most %d", MAX_SPLITS);
  if (config->schedule > 4)
    return fail(cx, WF_INVALID, "schedule must be 1, 2, 3 or 4");
  if (config->output_swizzle > 2)
    return fail(cx, WF_INVALID, "outputSwizzle must be 0, 1 or 2");
  if (config->waves_per_eu > 8)
    return fail(cx, WF_INVALID, "wavesPerEU may be at most 8");
  if (config->force_unroll != 1)
    return fail(cx, WF_INVALID, "forceUnroll must be 1");
  return WF_OK;
}

static WfStatus parse_and_check(Context *cx, const char *text, Config *config) {
  const char *tagged = after_prefix(text + strspn(text, " \t"), "attn:");
  if (!tagged)
    return fail(cx, WF_INVALID, "a fused op's config starts with 'attn:'");
  Line copy = format_line("%s", tagged);
  char *list = copy.text;
  int64_t version = 1;
  if (strchr(list, ':')) {
    const char *tag = strsep(&list, ":");
    if (*tag != 'v' || !parse_integer(tag + 1, &version) || version < 1 || version > NEWEST_VERSION)
      return fail(cx, WF_INVALID, "unknown version '%s'; v1 to v%d are known", tag, NEWEST_VERSION);
  }
  *config = (Config){0};
  set_defaults(fields, config);
  TRY(parse_fields(cx, list, (int32_t)version, config));
  if (!config->n_per_wave)
    infer_wave_tile(config);
  return check_config(cx, config);
}

WfStatus parse_config(Context *cx, const char *text, Config *config) {
  return parse_and_check(cx, text, config) == WF_OK ? WF_OK
                                                    : locate_failure(cx, "perf config '%s'", text);
}

Line config_text(const Config *config) {
  Line line = format_line("attn:v%d", NEWEST_VERSION);
  for (const Field *field = fields; field->name; field++)
    APPEND(line.text, "%c%s", field == fields ? ':' : ',', field_text(field, config).text);
  return line;
}

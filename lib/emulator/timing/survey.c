#include "emulator/timing/survey.h"

#include "emulator/timing/slice.h"
#include "emulator/workgroup.h"

/* What a wave does from one instruction up to and including the next that is in the slice. */
typedef struct {
  const Instruction *instruction;
  SliceAction action;
  Work work;
  int32_t length;
} Stride;

struct Survey {
  const Dispatch *whole;
  Dispatch dispatch; /* the same, but its lazy tensors stay unfilled */
  Context faults;
  Workgroup *group;
  AccessObserver observer;
  Stride *strides; /* by instruction */
};

/* Works are only compared with one another, so CDNA's cost of an instruction serves every chip. */
static Work work_of(const Instruction *instruction) {
  return (Work){PASS_CYCLES + matrix_cycles(instruction), instruction->unit == UNIT_VMEM};
}

static void add_work(Work *sum, Work more) {
  sum->cycles += more.cycles;
  sum->transfers += more.transfers;
}

WfStatus begin_survey(Context *cx, const Dispatch *dispatch, const Flow *flow,
                      const AccessObserver *observer, Survey **begun) {
  const SliceAction *actions;
  TRY(find_slice(cx, flow, observer != NULL, &actions));
  Survey *survey = *begun = allocate(cx, 1, sizeof *survey);
  Stride *strides = allocate(cx, flow->code.count + 1, sizeof *strides);
  if (!survey || !strides)
    return WF_SYSTEM;
  for (int32_t i = flow->code.count; i >= 0; i--) {
    const Instruction *instruction = &flow->code.instructions[i];
    strides[i] = actions[i] == SLICE_SKIP ? strides[i + 1] : (Stride){instruction, actions[i]};
    add_work(&strides[i].work, work_of(instruction));
    strides[i].length++;
  }
  survey->strides = strides;
  survey->whole = dispatch;
  survey->observer = observer ? *observer : (AccessObserver){0};
  /* Whatever the slice reads from a large generated tensor is data, not worth making. */
  survey->dispatch = *dispatch;
  for (int32_t i = 0; i < MAX_REGIONS; i++)
    survey->dispatch.memory.regions[i].contents.fill = NULL;
  survey->group = create_workgroup(cx, &survey->dispatch);
  if (!survey->group)
    return WF_SYSTEM;
  survey->group->cx = &survey->faults;
  return WF_OK;
}

static void zero_scalar_results(Wave *wave, const Instruction *instruction) {
  for (const Registers *range = instruction->writes;
       range < instruction->writes + instruction->write_count; range++)
    for (int32_t i = range->first; i < range->first + range->count && i < REG_V0; i++)
      wave->scalars[i] = 0;
}

static void tell(const Survey *survey, const Instruction *instruction, const Access *access,
                 const Work *work) {
  if (survey->observer.on_access && instruction->unit == UNIT_VMEM)
    survey->observer.on_access(survey->observer.state, instruction, access, work->cycles);
}

static bool walk_slice(Survey *survey, int64_t workgroup, int32_t index, Work *work) {
  const Instruction *code = survey->dispatch.object->code.instructions;
  Wave *wave = &survey->group->waves[index];
  survey->group->index = workgroup;
  start_wave(survey->group, index);
  while (wave->state == WAVE_RUNNING && wave->executed <= MAX_WAVE_INSTRUCTIONS) {
    const Stride *stride = &survey->strides[wave->next - code];
    add_work(work, stride->work);
    wave->executed += stride->length;
    wave->next = stride->instruction;
    if (stride->action == SLICE_ZERO) {
      zero_scalar_results(wave, wave->next++);
      continue;
    }
    wave->addresses_only = stride->action == SLICE_ADDRESS;
    step_wave(wave, NULL);
    tell(survey, stride->instruction, &wave->access, work);
  }
  forget_failure(&survey->faults);
  return wave->state == WAVE_ENDED;
}

typedef struct {
  const Survey *survey;
  int32_t wave;
  Work *work;
} Watcher;

static void watch_step(void *state, const Step *step) {
  const Watcher *watcher = state;
  if (step->wave != watcher->wave)
    return;
  add_work(watcher->work, work_of(step->instruction));
  tell(watcher->survey, step->instruction, step->access, watcher->work);
}

/* A slice that does not end may only have lacked its data: a real run says if the kernel is at
 * fault. */
WfStatus survey_wave(Context *cx, Survey *survey, int64_t workgroup, int32_t wave, Work *work) {
  *work = (Work){0};
  if (walk_slice(survey, workgroup, wave, work))
    return WF_OK;
  *work = (Work){0};
  return observe_workgroup(cx, survey->whole, workgroup,
                           &(Observer){watch_step, &(Watcher){survey, wave, work}});
}

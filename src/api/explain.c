// Makes a public diagnostic of a fault report.
#include <stdio.h>

#include "api/machine.h"
#include "isa/ucpu/ucpu.h"

static void describe_ucpu_fault(const TrineMachine *machine, FaultReport *report) {
  const Stop *stop = &machine->engine->stop;
  Diags diags = {0};
  ucpu_report_fault(machine->process->image, machine->engine->cpu.pc, stop->fault, stop->detail,
                    stop->message, &diags);
  const Diag *diag = diags.kept.count ? diags.kept.items : &(Diag){.text = "out of memory"};
  memcpy(report->text, diag->text, sizeof report->text);
  memcpy(report->hint, diag->hint, sizeof report->hint);
  diags_free(&diags);
}

static void convert(const TrineMachine *machine, Explanation *out) {
  const FaultReport *report = &out->report;
  const Reporting *reporting = &machine->reporting;
  reporting_find_origins(reporting, report->where, &out->origins);
  size_t note_count = out->origins.count;
  memcpy(out->notes, out->origins.notes, note_count * sizeof(TrineNote));
  for (size_t i = 0; i < report->note_count; i++)
    out->notes[note_count++] =
        (TrineNote){reporting_locate(reporting, report->notes[i].where), report->notes[i].text};
  for (size_t i = 0; i < report->backtrace.count; i++) {
    const Frame *frame = &report->backtrace.frames[i];
    out->frames[i] =
        (TrineFrame){frame->function, frame->address, reporting_locate(reporting, frame->where),
                     machine_is_host_function(machine->engine, frame->address), frame->count};
  }
  out->diagnostic = (TrineDiagnostic){.severity = TRINE_ERROR,
                                      .where = reporting_locate(reporting, report->where),
                                      .text = report->text,
                                      .hint = report->hint,
                                      .notes = out->notes,
                                      .note_count = note_count,
                                      .frames = out->frames,
                                      .frame_count = report->backtrace.count};
}

const TrineDiagnostic *trine_machine_explain(TrineMachine *machine) {
  static const TrineDiagnostic no_memory = {
      .severity = TRINE_ERROR, .text = "out of memory", .hint = ""};
  if (!machine || !(machine->explanation = machine->explanation ?: malloc(sizeof(Explanation))))
    return &no_memory;
  Explanation *explanation = machine->explanation;
  if (!machine_is_ready(machine) || machine->stop.reason == TRINE_STOP_ERROR) {
    explanation->diagnostic = no_memory;
    explanation->diagnostic.text = trine_machine_error(machine) ?: "the machine hasn't run";
    return &explanation->diagnostic;
  }
  fault_report(&explanation->report, machine->process,
               machine->program ? &machine->program->shared.sources : NULL,
               arch_idioms(machine->arch, machine->dialect));
  if (machine->arch == TRINE_ARCH_UCPU && machine->stop.reason == TRINE_STOP_FAULT)
    describe_ucpu_fault(machine, &explanation->report);
  convert(machine, explanation);
  return &explanation->diagnostic;
}

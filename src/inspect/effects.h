// What an instruction reads and writes, as its IR says.
#pragma once

#include "engine/probe.h"
#include "isa/isa.h"

typedef struct {
  VarSet reads, writes;
} Effects;

Effects effects_of(const IrBuilder *ir);
// The variable of which a value is a plain copy, whole or in part; or NO_VAR.
IrVar copied_var(const IrBuilder *ir, IrRef ref);
// The variables of all registers with this role.
VarSet vars_with_role(const Isa *isa, RegisterRole role);

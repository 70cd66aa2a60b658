// Errors about statements that make no sense, and guesses at what was meant.
#pragma once

#include "asm/directives.h"

// Each reports an error and returns false.
bool hints_report_unknown(Pass *pass, Str word);
bool hints_report_bad_start(Pass *pass);

// After a statement has failed: if another dialect's comment is the likely cause, says so.
void hints_explain_comment(Pass *pass);

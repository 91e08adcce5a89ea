#include "help.h"
#include "option_value.h"

static const char ENVIRONMENT[] =
    "\nenvironment:\n"
    "  SCOUT_DEVICE    auto (the default), cpu, gpu, gpu:N, opencl or opencl:N\n"
    "  SCOUT_THREADS   the number of CPU threads\n"
    "  SCOUT_PROGRESS  1 for a progress bar, 0 for none; by default a terminal gets one\n"
    "  SCOUT_STATS     1 for a table of times and copies, or a path ending in .json\n";

void scout_add_usage(ScoutText *text, const ScoutProgram *program, const char *command) {
  scout_text_printf(text, "usage: %s", command);
  for (const ScoutOption *option = program->options; option < program->options + program->optionCount;
       option++)
    scout_text_printf(text, option->hasDefault ? " [%s]" : " %s", option->name);
}

static int letters_in(const char *utf8) {
  int letters = 0;
  for (; *utf8; utf8++) letters += (*utf8 & 0xc0) != 0x80;
  return letters;
}

static void add_parameters(ScoutText *text, const ScoutOption *options, int64_t count) {
  int widest = 0;
  for (const ScoutOption *option = options; option < options + count; option++)
    if (letters_in(option->name) > widest) widest = letters_in(option->name);
  scout_text_printf(text, "\nparameters, in this order or as --name=value:\n");
  for (const ScoutOption *option = options; option < options + count; option++) {
    scout_text_printf(text, "  --%s%*s  %-8s  %s", option->name, widest - letters_in(option->name), "",
                      option->file ? "file" : scout_type_name(option->type),
                      option->hasDefault ? "default: " : "required");
    if (option->hasDefault) scout_show_value(text, option->type, option->defaultValue);
    if (option->file) scout_text_printf(text, " (%s)", option->file);
    scout_text_printf(text, "\n");
  }
}

void scout_add_help(ScoutText *text, const ScoutProgram *program, const char *command) {
  scout_add_usage(text, program, command);
  scout_text_printf(text, "\n");
  if (*program->comment) scout_text_printf(text, "\n%s\n", program->comment);
  if (program->optionCount > 0) add_parameters(text, program->options, program->optionCount);
  scout_text_printf(text, "%s", ENVIRONMENT);
}

/* The subcommands, and what they share. Only this folder prints or exits. */
#ifndef GCLIFE_CLI_H
#define GCLIFE_CLI_H

#include "hosts/host.h"
#include "messages.h"
#include "options.h"

/* Each gets the arguments from its own name on, and gives the exit status. */
int command_compile(const struct host *host, char **arguments);
int command_record(char **arguments);
int command_attach(char **arguments);
int command_dump(char **arguments);
int command_top(char **arguments);
int command_report(char **arguments);
int command_calls(char **arguments);
int command_ctl(char **arguments);
int command_why(char **arguments);
int command_tune(char **arguments);
int command_diff(char **arguments);
int command_check(char **arguments);
int command_export(char **arguments);
/* gclife under another name, gclife-NAME or nim. These get the arguments after that. */
int command_cc_wrapper(const char *name, char **arguments);
int command_archiver_wrapper(const char *name, char **arguments);
int command_nim_wrapper(char **arguments);

#endif

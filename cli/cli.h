/* The subcommands. Only this folder prints or exits. */
#ifndef GCLIFE_CLI_H
#define GCLIFE_CLI_H

#include "hosts/host.h"
#include "messages.h"
#include "options.h"

/* Each function takes the arguments from its subcommand's name on, and returns the exit status. */
int command_compile(const struct host *host, char **arguments);
int command_snapshot(char **arguments);
int command_record(char **arguments);
int command_attach(char **arguments);
int command_dump(char **arguments);
int command_top(char **arguments);
int command_report(char **arguments);
int command_calls(char **arguments);
int command_ctl(char **arguments);
int command_holders(char **arguments);
int command_why(char **arguments);
int command_tune(char **arguments);
int command_diff(char **arguments);
int command_check(char **arguments);
int command_export(char **arguments);
/* These run when gclife is called as gclife-NAME or as nim. `arguments` leaves that name out. */
int command_cc_wrapper(const char *name, char **arguments);
int command_archiver_wrapper(const char *name, char **arguments);
int command_nim_wrapper(char **arguments);

#endif

/* Says where a finding is, in traces that come from other hosts or from several. */
#ifndef GCLIFE_FLEET_H
#define GCLIFE_FLEET_H

#include "model/model.h"

/* Whether a process must be named with its host. */
bool fleet_names_hosts(const struct model *model);
/*
 * Processes on several hosts often share a pid. If one of the folders is a relay's and has those of
 * several hosts, this returns the path of the folder for the process's host. Otherwise it returns
 * null.
 */
char *fleet_folder_of(const struct process *process, char *const *folders);

#endif

/* The thread that answers `gclife ctl`. control.h says how. */
#ifndef GCLIFE_SERVER_H
#define GCLIFE_SERVER_H

/* Once. The child of a fork gets a thread of its own. */
void server_start(void);

#endif

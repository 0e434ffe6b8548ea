/* The life of the process: fork, exit, and libraries that are unloaded. */
#ifndef GCLIFE_PROCESS_H
#define GCLIFE_PROCESS_H

/* Before libgc registers its own handlers, so that a fork takes its lock first and ours second. */
void process_prepare(void);
/* Once, when the provider has been loaded. */
void process_follow(void);

#endif

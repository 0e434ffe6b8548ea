/* The life of the process: fork, exec, exit, and libraries that are unloaded. */
#ifndef GCLIFE_PROCESS_H
#define GCLIFE_PROCESS_H

/* Once, when the provider has been loaded. */
void process_follow(void);

#endif

/*
 * Everything that depends on the processor. Each processor has one file here, and all define the
 * same names. x86_64.h documents what the names mean.
 */
#ifndef GCLIFE_PROCESSOR_H
#define GCLIFE_PROCESSOR_H

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ucontext.h>

#if defined __x86_64__
#include "x86_64.h"
#elif defined __aarch64__
#include "aarch64.h"
#else
#error "gclife runs on x86-64 and aarch64"
#endif

#endif

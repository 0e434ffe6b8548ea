/*
 * Counters that `gclife record` shares with all of its processes, without LTTng.
 *
 * The processes count their objects here, so that the size of a loss is known even if LTTng's
 * daemons die or cannot be reached. The processes also learn here how much they may write, because
 * a consumer daemon that meets a full disk drops the stream for good, and can hang. Everything in
 * this file is safe in a signal handler.
 */
#ifndef GCLIFE_METER_H
#define GCLIFE_METER_H

#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>

/* This much disk space is kept for the processes' last events, LTTng's metadata and the seal. */
enum { METER_RESERVE = 512 * 1024 };

struct meter {
	/* The processes write these. */
	_Atomic uint64_t born, gone;
	_Atomic int64_t spent; /* bytes */
	_Atomic bool is_full;  /* stays set, since a trace with holes is of little use */

	/* The recorder writes these. */
	_Atomic int64_t allowance; /* the limit on `spent` */
	/*
	 * The processes stop counting at this time of CLOCK_MONOTONIC, in case the recorder is
	 * killed.
	 */
	_Atomic uint64_t kept_until;
};

/*
 * Returns false if there is no room for the bytes. Only a process's first and last events may use
 * the reserve.
 */
static inline bool meter_spend(struct meter *meter, int64_t bytes, bool may_use_reserve)
{
	if (may_use_reserve ? meter->spent + bytes > meter->allowance + METER_RESERVE / 2
	                    : meter->is_full || meter->spent + bytes > meter->allowance) {
		if (!meter->is_full)
			meter->is_full = true;
		return false;
	}
	meter->spent += bytes;
	return true;
}

#endif

/* Receives requests from `gclife ctl`. common/control.h describes the protocol. */
#ifndef GCLIFE_REQUESTS_H
#define GCLIFE_REQUESTS_H

/*
 * Waits for a request, and answers it if one comes. `milliseconds` must be below 1000, and the
 * calling thread must have all signals blocked.
 */
void requests_await(long milliseconds);

#endif

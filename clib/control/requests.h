/* Takes the requests of `gclife ctl`. common/control.h has the protocol. */
#ifndef GCLIFE_REQUESTS_H
#define GCLIFE_REQUESTS_H

/* Waits less than a second for a request, and answers it. The thread must block every signal. */
void requests_await(long milliseconds);

#endif

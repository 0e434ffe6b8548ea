/* Carrying out a request of `gclife ctl`. control.h has the protocol. */
#ifndef GCLIFE_CONTROL_COMMANDS_H
#define GCLIFE_CONTROL_COMMANDS_H

/* Takes one from a connected socket, if that is our own user's, and sends the answer. */
void control_commands_answer(int socket);

#endif

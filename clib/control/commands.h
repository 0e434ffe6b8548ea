/* Carries out a request from `gclife ctl`. common/control.h describes the protocol. */
#ifndef GCLIFE_CONTROL_COMMANDS_H
#define GCLIFE_CONTROL_COMMANDS_H

/*
 * Reads one request from a connected socket, carries it out and sends the replies. A peer that runs
 * as another user gets only a refusal.
 */
void control_commands_answer(int socket);

#endif

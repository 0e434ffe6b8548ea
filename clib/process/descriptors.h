/*
 * The hooks on closing descriptors. Those of LTTng and of the runtime have high numbers, and to the
 * program they seem closed already. lttng/held_descriptors.h keeps the list.
 */
#ifndef GCLIFE_DESCRIPTORS_H
#define GCLIFE_DESCRIPTORS_H

/* Moves one of ours out of the program's way, and gives its new number. Needs the provider. */
int descriptor_keep(int descriptor);
void descriptor_close(int descriptor);

#endif

/* Fills in the structure of format/runtime_view.h. */
#ifndef GCLIFE_VIEW_H
#define GCLIFE_VIEW_H

/* Call this once libgc is found, and again with the records lock before objects are tracked. */
void view_publish(void);

#endif

// 10,000 struct user (2,000,000 B) have two holders: all_users, and bus -> struct listener.user.
// Emptying one of them frees no user.
#include <gc.h>
#include <stdio.h>

struct user { char name[200]; };
struct listener { struct listener *next; struct user *user; };
struct bus { struct listener *listeners; };
static struct user *all_users[10000]; /* a debugging aid, and the shorter path */
static struct bus *bus;               /* the second holder */

int main(void) {
  GC_INIT();
  bus = GC_NEW(struct bus);
  for (int i = 0; i < 10000; i++) {
    struct user *user = all_users[i] = GC_NEW(struct user);
    struct listener *listener = GC_NEW(struct listener);
    *listener = (struct listener){bus->listeners, user};
    bus->listeners = listener;
    for (int j = 0; j < 10; j++) GC_MALLOC_ATOMIC(500);
  }
  printf("%d\n", all_users[9999] != 0);
}

/* A circular, intrusive, doubly linked list. A link that is in no list points at itself. */
#ifndef BASE_LIST_H
#define BASE_LIST_H

#include "base/macros.h"

#include <stdbool.h>

struct list {
	struct list *next, *previous;
};

/* The body may remove `link`, and no other. */
#define LIST_EACH(link, head)                                                                      \
	for (struct list * (link) = (head)->next, *link##_after = (link)->next; (link) != (head);  \
	     (link) = link##_after, link##_after = (link)->next)

void list_init(struct list *list);
bool list_is_empty(const struct list *head);
void list_insert_after(struct list *position, struct list *link);
void list_append(struct list *head, struct list *link);
void list_remove(struct list *link);
/* Removes the first link. NULL if there is none. */
struct list *list_take(struct list *head);

#endif

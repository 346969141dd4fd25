#include "base/list.h"

void list_init(struct list *list)
{
	list->next = list->previous = list;
}

bool list_is_empty(const struct list *head)
{
	return head->next == head;
}

void list_insert_after(struct list *position, struct list *link)
{
	link->previous = position;
	link->next = position->next;
	position->next->previous = link;
	position->next = link;
}

void list_append(struct list *head, struct list *link)
{
	list_insert_after(head->previous, link);
}

void list_remove(struct list *link)
{
	link->previous->next = link->next;
	link->next->previous = link->previous;
	list_init(link);
}

struct list *list_take(struct list *head)
{
	struct list *first = head->next;

	if (first == head)
		return NULL;
	list_remove(first);
	return first;
}

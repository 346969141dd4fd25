/*
 * NFSv4's attributes. The input is a mask of 64 bits, and then the values; an empty mask stands for
 * an ACL. Each decoder must agree with a plain reading.
 */
#include "fuzz.h"

#include "base/macros.h"
#include "nfs4/attrs.h"
#include "nfs4/ops.h"
#include "proto/acl4.h"

#include <stdlib.h>
#include <string.h>

/*
 * The values of RFC 5661, 5.8, a character for each attribute: a digit is so many words, h is a
 * handle, o an owner, t a time to set, and a dot is one that is never asked for with others.
 */
static const char layouts[] = ".1..211.4.11...1"
			      "111h2222..121122"
			      ".111oo...22222.3"
			      "t..333t.........";
_Static_assert(sizeof layouts == 64 + 1, "one for each bit");

static bool equals(struct input plain, const char *bytes, size_t size)
{
	return plain.size == size && (size == 0 || memcmp(plain.bytes, bytes, size) == 0);
}

static struct input take_value(struct input *values, char layout)
{
	if (layout == 'h' || layout == 'o')
		return take_opaque(values, layout == 'h' ? NFSC_HANDLE_MAX : XDR_NAME_MAX);
	if (layout == 't')
		return take_bytes(values, take_word(values) == SET_TO_CLIENT_TIME4 ? 12 : 0);
	values->ran_out |= layout == '.';
	return take_bytes(values, layout == '.' ? 0 : 4 * (size_t)(layout - '0'));
}

static void try_attrs(uint64_t mask, struct input values)
{
	const fattr4 wire = {
		.mask = mask,
		.values = {.bytes = (const char *)values.bytes, .size = (u_int)values.size}};
	struct input plain[64];
	struct nfs4_attrs attrs;
	bool is_decoded = nfs4_attrs_decode(&wire, &attrs);

	if (mask == ATTR(ACL) || mask == ATTR(FS_LOCATIONS)) {
		REQUIRE(is_decoded && equals(values, attrs.list.bytes, attrs.list.size));
		return;
	}
	for (size_t bit = 0; bit < COUNT_OF(plain); bit++)
		plain[bit] = mask >> bit & 1 ? take_value(&values, layouts[bit])
		                             : take_bytes(&values, 0);
	REQUIRE(is_decoded == !values.ran_out);
	if (!is_decoded)
		return;
	REQUIRE(attrs.type == take_word(&plain[ATTR_TYPE]));
	REQUIRE(attrs.size == take_number(&plain[ATTR_SIZE], 8));
	REQUIRE(attrs.fileid == take_number(&plain[ATTR_FILEID], 8));
	REQUIRE(attrs.mode == take_word(&plain[ATTR_MODE]));
	REQUIRE(attrs.space_used == take_number(&plain[ATTR_SPACE_USED], 8));
	REQUIRE((uint64_t)attrs.time_modify.seconds == take_number(&plain[ATTR_TIME_MODIFY], 8));
	REQUIRE(equals(plain[ATTR_OWNER_GROUP], attrs.owner_group.bytes, attrs.owner_group.size));
	REQUIRE(equals(plain[ATTR_FILEHANDLE], (const char *)attrs.filehandle.bytes,
	               attrs.filehandle.size));
}

static void try_acl(struct input value)
{
	nfsc_acl *acl = NULL;
	nfsc_error error;
	int result = nfs4_decode_acl(value.bytes, value.size, &acl, &error);
	uint32_t count = take_word(&value);
	bool is_sound = count <= ACL4_ENTRIES_MAX;

	for (uint32_t i = 0; is_sound && i < count; i++) {
		uint32_t type = take_word(&value), flags = take_word(&value);
		uint32_t rights = take_word(&value);
		struct input who = take_opaque(&value, XDR_NAME_MAX);
		const nfsc_ace *entry = acl ? &acl->entries[i] : NULL;

		is_sound = flags <= UINT16_MAX && who.size > 0 && !memchr(who.bytes, 0, who.size);
		if (!entry)
			continue;
		REQUIRE(entry->type == type && entry->flags == flags && entry->rights == rights);
		REQUIRE(entry->name ? equals(who, entry->name, strlen(entry->name))
		                    : who.bytes[who.size - 1] == '@');
	}
	REQUIRE((result == 0) == (is_sound && !value.ran_out));
	if (result < 0)
		require_error(result, &error);
	else
		REQUIRE(acl && acl->count == count);
	free(acl);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = {.bytes = data, .size = size};
	uint64_t mask = take_number(&input, 8);

	input.ran_out = false;
	if (mask == 0)
		try_acl(input);
	else
		try_attrs(mask, input);
	return 0;
}

/*
 * cipher-rate krb5i|krb5p MIB
 *
 * Does on one processor, with no network, what Kerberos has a reader do to so many MiB: make their
 * checksum, or decrypt them. It prints the count of bytes. No client is faster with one processor.
 */
#include <err.h>
#include <krb5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 1 << 20, ROOM = 1024, KEY_USAGE = 22 };

static char plain[SIZE + ROOM], sealed[SIZE + ROOM];

static void check(krb5_error_code code)
{
	if (code != 0)
		errx(1, "Kerberos has failed with the code %ld", (long)code);
}

int main(int argc, char **argv)
{
	krb5_data text = {.length = SIZE, .data = plain};
	krb5_enc_data cipher = {.ciphertext = {.length = sizeof sealed, .data = sealed}};
	long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
	krb5_checksum checksum;
	krb5_context context;
	krb5_keyblock key;

	if (count <= 0)
		errx(2, "usage: cipher-rate krb5i|krb5p MIB");
	check(krb5_init_context(&context));
	check(krb5_c_make_random_key(context, ENCTYPE_AES256_CTS_HMAC_SHA1_96, &key));
	check(krb5_c_encrypt(context, &key, KEY_USAGE, NULL, &text, &cipher));
	for (long i = 0; i < count; i++) {
		if (strcmp(argv[1], "krb5p") == 0) {
			text.length = sizeof plain;
			check(krb5_c_decrypt(context, &key, KEY_USAGE, NULL, &cipher, &text));
		} else {
			check(krb5_c_make_checksum(context, 0, &key, KEY_USAGE, &text, &checksum));
			krb5_free_checksum_contents(context, &checksum);
		}
	}
	krb5_free_keyblock_contents(context, &key);
	krb5_free_context(context);
	return printf("%lld\n", (long long)count * SIZE) < 0;
}

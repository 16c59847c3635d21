/* A name with its hash, which can be worked out, and its slot fetched, ahead of time. */
#ifndef LBSH_CORE_KEY_H
#define LBSH_CORE_KEY_H

#include "base/hash.h"
#include "base/names.h"

struct key {
    struct text text;   /* empty for none */
    struct name packed; /* name_of(text) */
    uint32_t hash;
};

/* `packed` is name_of(text). The secret is hash_key_of a core's hash seed. */
static inline uint32_t key_hash(const struct hash_key *secret, struct text text,
                                const struct name *packed)
{
    if (text.length > NAME_INLINE_BYTES)
        return (uint32_t)hash_text(text, secret->halves[0]);
    return hash_16_bytes((const char *)packed, secret);
}

/* As core_key, but faster and without a core, where 16 bytes can be read from the name's start. */
static inline void key_make_padded(const struct hash_key *secret, struct text name, struct key *key)
{
    const struct name packed = name_of_padded(name);
    key->hash = key_hash(secret, name, &packed);
    key->text = name;
    key->packed = packed;
}

#endif

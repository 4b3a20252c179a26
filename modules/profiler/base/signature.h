// C++ signatures, as gcc, clang, MSVC and demanglers spell them, made short enough to read.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The examples are of "T ecs::Pool<T>::get(int) const [with T = Body]".
typedef enum weft_signature_form {
    WEFT_SIGNATURE_BRIEF,      // Pool::get
    WEFT_SIGNATURE_TEMPLATES,  // Pool<T>::get [with T = Body]
    WEFT_SIGNATURE_PARAMETERS, // Pool<T>::get(int) const [with T = Body]
    WEFT_SIGNATURE_NAMESPACES, // ecs::Pool<T>::get(int) const [with T = Body]
    WEFT_SIGNATURE_FORMS
} weft_signature_form;

// False, with `out` untouched, if `name` is not a signature. What does not fit is cut off.
bool weft_signature_shorten(const char *name, weft_signature_form form, char *out, size_t size);
// The same for its qualified name, "ecs::Pool::get", which every compiler gives alike.
bool weft_signature_qualify(const char *name, char *out, size_t size);

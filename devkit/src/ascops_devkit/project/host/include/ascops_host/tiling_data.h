// Tiling structs that are declared by macros. Each is laid out as the bytes that it saves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace ascops::host {

// An overload for each number lets a struct's fields list themselves, each after the last.
template <int>
struct Nth {};

template <typename T>
constexpr const char* TypeName() {
  static_assert(std::is_arithmetic_v<T> || std::is_enum_v<T>, "a tiling field must be a number");
  constexpr const char* kSigned[] = {"int8_t", "int16_t", "int32_t", "int64_t"};
  constexpr const char* kUnsigned[] = {"uint8_t", "uint16_t", "uint32_t", "uint64_t"};
  if (std::is_same_v<T, bool>) return "bool";
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? "float" : "double";
  return (std::is_signed_v<T> ? kSigned : kUnsigned)[__builtin_ctz(sizeof(T))];
}

constexpr int64_t kScalarField = -1, kStructField = -2;

// A field belongs to the struct that was begun last. `count` is an array's length, or as above.
void BeginStruct(const char* name, size_t size);
void AddField(const char* name, const char* type, size_t offset, int64_t count);
bool RegisterStruct(const char* op, const char* name);
void SaveStruct(void* to, size_t capacity, const void* from, size_t size);

// Projects assign one struct to another, set the copy's fields, and save the original. So what is
// set in a struct is also set in the one that it was assigned from, for as long as both live.
struct Assignment {
  char *to, *from;
  size_t size;
  Assignment* next;
};
inline Assignment* assignments = nullptr;

inline void Forget(const void* self, size_t size, bool as_source) {
  for (Assignment** link = &assignments; Assignment* const each = *link;) {
    if (each->size == size && (each->to == self || (as_source && each->from == self))) {
      *link = each->next;
      delete each;
    } else {
      link = &each->next;
    }
  }
}

inline void AssignStruct(void* to, const void* from, size_t size) {
  if (to == from) return;
  memmove(to, from, size);
  Forget(to, size, false);
  assignments = new Assignment{(char*)to, (char*)from, size, assignments};
}

inline void SetField(void* field, const void* value, size_t size) {
  memmove(field, value, size);
  for (const Assignment* each = assignments; each; each = each->next) {
    const size_t offset = uintptr_t(field) - uintptr_t(each->to);
    if (offset < each->size) memmove(each->from + offset, field, size);
  }
}

}  // namespace ascops::host

// The bytes between fields are zeroed too, so that equal calls give equal tiling data.
#define BEGIN_TILING_DATA_DEF(Struct)                                                     \
  class alignas(8) Struct {                                                               \
   public:                                                                                \
    using AscopsSelf = Struct;                                                            \
    enum { kAscopsStart = __COUNTER__ };                                                  \
    static constexpr const char* kAscopsName = #Struct;                                   \
    Struct() { memset(static_cast<void*>(this), 0, sizeof *this); }                       \
    Struct(const Struct&) = default;                                                      \
    Struct& operator=(const Struct& ascops_other) {                                       \
      ::ascops::host::AssignStruct(this, &ascops_other, GetDataSize());                   \
      return *this;                                                                       \
    }                                                                                     \
    ~Struct() { ::ascops::host::Forget(this, GetDataSize(), true); }                      \
    size_t GetDataSize() const { return std::is_empty_v<Struct> ? 0 : sizeof *this; }     \
    void SaveToBuffer(void* to, size_t capacity) const {                                  \
      ::ascops::host::SaveStruct(to, capacity, this, GetDataSize());                      \
    }                                                                                     \
    static bool AscopsList(::ascops::host::Nth<0>) {                                      \
      ::ascops::host::BeginStruct(#Struct, std::is_empty_v<Struct> ? 0 : sizeof(Struct)); \
      return true;                                                                        \
    }

#define ASCOPS_LIST_FIELD(counter, name, member, type, count)                  \
  static bool AscopsList(::ascops::host::Nth<counter - kAscopsStart>) {        \
    AscopsList(::ascops::host::Nth<counter - kAscopsStart - 1>());             \
    ::ascops::host::AddField(name, type, offsetof(AscopsSelf, member), count); \
    return true;                                                               \
  }

#define TILING_DATA_FIELD_DEF(Type, name)                                          \
  Type name##_;                                                                    \
  void set_##name(Type ascops_value) {                                             \
    ::ascops::host::SetField(&name##_, &ascops_value, sizeof name##_);             \
  }                                                                                \
  Type get_##name() const { return name##_; }                                      \
  ASCOPS_LIST_FIELD(__COUNTER__, #name, name##_, ::ascops::host::TypeName<Type>(), \
                    ::ascops::host::kScalarField)

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                  \
  Type name##_[count];                                                \
  void set_##name(const Type* ascops_values) {                        \
    ::ascops::host::SetField(name##_, ascops_values, sizeof name##_); \
  }                                                                   \
  Type* get_##name() const { return const_cast<Type*>(name##_); }     \
  ASCOPS_LIST_FIELD(__COUNTER__, #name, name##_, ::ascops::host::TypeName<Type>(), count)

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
  Type name;                                     \
  ASCOPS_LIST_FIELD(__COUNTER__, #name, name, Type::kAscopsName, ::ascops::host::kStructField)

#define END_TILING_DATA_DEF                                                   \
  static bool AscopsListAll() {                                               \
    return AscopsList(::ascops::host::Nth<__COUNTER__ - kAscopsStart - 1>()); \
  }                                                                           \
  static inline const bool kAscopsListed = AscopsListAll();                   \
  }                                                                           \
  ;

#define REGISTER_TILING_DATA_CLASS(op, Struct) \
  ASCOPS_HOST_STATIC = ::ascops::host::RegisterStruct(#op, Struct::kAscopsName);

#include "checker/host/library_calls.h"

#include <llvm/IR/Module.h>

#include "compiler/passes/calls.h"

namespace gantry::check {
namespace {

using namespace llvm;
using enum HostAction;

/// One buffer of a routine, by the places of the arguments that describe it.
struct Buffer {
  StringLiteral routine;
  HostAction action;
  unsigned address = 0;
  unsigned count = address + 1;
  unsigned type = count + 1;
};

// A collective's buffer with a part for each rank is at least as large as this says. The results of
// one with a root are left out, since only that rank has them.
constexpr auto kMessages = std::to_array<Buffer>({
    {"send", kLibraryRead},
    {"ssend", kLibraryRead},
    {"bsend", kLibraryRead},
    {"rsend", kLibraryRead},
    {"recv", kLibraryWrite},
    {"isend", kStartSending},
    {"issend", kStartSending},
    {"irecv", kStartReceiving},
    {"sendrecv", kLibraryRead},
    {"sendrecv", kLibraryWrite, 5},
    {"reduce", kLibraryRead, 0, 2},
    {"allreduce", kLibraryRead, 0, 2},
    {"allreduce", kLibraryWrite, 1},
    {"iallreduce", kStartSending, 0, 2},
    {"iallreduce", kStartReceiving, 1},
    {"gather", kLibraryRead},
    {"gatherv", kLibraryRead},
    {"allgather", kLibraryRead},
    {"allgather", kLibraryWrite, 3},
    {"alltoall", kLibraryRead},
    {"alltoall", kLibraryWrite, 3},
    {"scatter", kLibraryWrite, 3},
});

/// Such as "send", for MPI_Send and for Fortran's mpi_send_. Empty for what is not MPI's.
std::string routine_of_mpi(StringRef name) {
  if (!name.consume_front("MPI_") && !(name.consume_front("mpi_") && name.consume_back("_")))
    return "";
  return name.lower();
}

bool ends_messages(StringRef routine) {
  return routine.starts_with("wait") || routine.starts_with("test");
}

/// How many bytes `count` elements of `type` have, or 0 if they have gaps. MPI itself is asked.
Value* bytes_in_message(IRBuilder<>& builder, Value* count, Value* type, bool is_fortran) {
  Type* integer = builder.getInt32Ty();
  Value* size = passes::make_local(builder, integer);
  Value* lowest = passes::make_local(builder, builder.getInt64Ty());
  Value* extent = passes::make_local(builder, builder.getInt64Ty());
  if (is_fortran) {
    Value* error = passes::make_local(builder, integer);
    count = builder.CreateLoad(integer, count);
    passes::call(builder, "mpi_type_size_", builder.getVoidTy(), {type, size, error});
    passes::call(builder, "mpi_type_get_extent_", builder.getVoidTy(),
                 {type, lowest, extent, error});
  } else {
    passes::call(builder, "MPI_Type_size", integer, {type, size});
    passes::call(builder, "MPI_Type_get_extent", integer, {type, lowest, extent});
  }
  Value* each = builder.CreateSExt(builder.CreateLoad(integer, size), builder.getInt64Ty());
  Value* is_dense = builder.CreateAnd(
      builder.CreateICmpEQ(each, builder.CreateLoad(builder.getInt64Ty(), extent)),
      builder.CreateIsNull(builder.CreateLoad(builder.getInt64Ty(), lowest)));
  return builder.CreateSelect(
      is_dense, builder.CreateMul(each, builder.CreateSExt(count, builder.getInt64Ty())),
      builder.getInt64(0));
}

void describe_message(IRBuilder<>& builder, CallBase& call, const Buffer& buffer, Tell tell) {
  const bool is_fortran = passes::callee_name(&call).ends_with("_");
  if (call.arg_size() <= buffer.type ||
      call.getArgOperand(buffer.count)->getType()->isPointerTy() != is_fortran)
    return;
  Value* address = call.getArgOperand(buffer.address);
  // MPI_IN_PLACE may come with a type that cannot be asked.
  if (isa<ConstantExpr>(address) && cast<ConstantExpr>(address)->isCast()) return;
  if (address->getName().contains("in_place")) return;
  tell(address,
       bytes_in_message(builder, call.getArgOperand(buffer.count), call.getArgOperand(buffer.type),
                        is_fortran),
       buffer.action);
}

/// The place of the descriptor that a routine of Flang's reads whole.
std::optional<unsigned> array_read_by(StringRef name) {
  if (!name.consume_front("_FortranA")) return std::nullopt;
  if (name == "ioOutputDescriptor" || name == "Assign") return 1;
  const bool reduces = any_of(std::array{"Sum", "Maxval", "Minval", "Norm2_", "DotProduct"},
                              [&](StringRef start) { return name.starts_with(start); });
  return reduces && !name.contains("Dim") ? std::optional(0U) : std::nullopt;
}

}  // namespace

bool is_known_routine(const CallBase& call) {
  const StringRef name = passes::callee_name(&call);
  return !routine_of_mpi(name).empty() || array_read_by(name) || name == "fwrite" ||
         name == "fread";
}

void describe_call(IRBuilder<>& builder, CallBase& call, Tell tell) {
  const StringRef name = passes::callee_name(&call);
  const std::string routine = routine_of_mpi(name);
  for (const Buffer& buffer : kMessages) {
    if (buffer.routine == routine) describe_message(builder, call, buffer, tell);
  }
  if (ends_messages(routine))
    tell(ConstantPointerNull::get(builder.getPtrTy()), builder.getInt64(0), kEndMessages);
  if (const std::optional<unsigned> array = array_read_by(name))
    tell(call.getArgOperand(*array), builder.getInt64(0), kReadArray);
  if (name == "_FortranAAssign") tell(call.getArgOperand(0), builder.getInt64(0), kWriteArray);
  if ((name == "fwrite" || name == "fread") && call.arg_size() == 4)
    tell(call.getArgOperand(0), builder.CreateMul(call.getArgOperand(1), call.getArgOperand(2)),
         name == "fread" ? kWrite : kRead);
}

}  // namespace gantry::check

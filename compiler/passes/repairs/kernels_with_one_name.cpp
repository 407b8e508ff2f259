// A kernel is named after its source file, function and line. If the function is `static`, two
// objects may have different kernels of one name, and the link keeps one. Such a name gets a hash
// of the object's own symbols in place of the file's number.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MD5.h>

#include "abi/kernel_name.h"
#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/kernels.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

namespace {

/// "__omp_offloading_DEVICE_FILE_FUNCTION_lLINE" with another FILE of as many digits.
std::string with_hash(StringRef name, StringRef hash) {
  const size_t begin = name.find('_', passes::kKernelPrefix.size()) + 1;
  const size_t digits = name.find('_', begin) - begin;
  return name.str().replace(
      begin, digits,
      toHex(MD5::hash(arrayRefFromStringRef((name.take_front(begin + digits) + hash).str())), true),
      0, digits);
}

std::string identity_of(const Module& host) {
  std::string names = host.getSourceFileName();
  for (const GlobalValue& value : host.global_values()) {
    if (!value.isDeclaration() && value.hasExternalLinkage() && !value.hasComdat())
      names += value.getName();
  }
  return names;
}

void rename(Module& module, const StringMap<std::string>& names) {
  const auto renamed = [&](StringRef text) -> std::optional<std::string> {
    const size_t begin = text.find(passes::kKernelPrefix);
    if (begin == StringRef::npos) return std::nullopt;
    for (size_t end = text.size(); end > begin; --end) {
      const auto found = end == text.size() || !isDigit(text[end])
                             ? names.find(text.slice(begin, end))
                             : names.end();
      if (found != names.end()) return text.str().replace(begin, end - begin, found->second);
    }
    return std::nullopt;
  };
  for (GlobalValue& value : module.global_values()) {
    if (const std::optional<std::string> name = renamed(value.getName())) value.setName(*name);
  }
  for (GlobalVariable& variable : module.globals()) {
    const auto* text = variable.hasInitializer()
                           ? dyn_cast<ConstantDataArray>(variable.getInitializer())
                           : nullptr;
    if (text == nullptr || !text->isCString() || !names.contains(text->getAsCString())) continue;
    variable.setInitializer(
        ConstantDataArray::getString(module.getContext(), names.at(text->getAsCString())));
  }
}

}  // namespace

void kernels_with_one_name(Module& module) {
  const std::unique_ptr<Module> read = passes::read_host_module(module);
  if (read == nullptr && !passes::find_attribute(module, passes::kOffloadsAttribute).isValid())
    return;
  const Module& host = read != nullptr ? *read : module;
  const std::string hash = toHex(MD5::hash(arrayRefFromStringRef(identity_of(host))));
  StringMap<std::string> names;
  for (const std::string& name : passes::region_names(host)) {
    const std::optional<abi::KernelName> parts = abi::parse_kernel_name(name);
    const Function* parent = parts ? host.getFunction(parts->function) : nullptr;
    if (parent != nullptr && parent->hasLocalLinkage()) names[name] = with_hash(name, hash);
  }
  if (!names.empty()) rename(module, names);
}

}  // namespace gantry::repairs

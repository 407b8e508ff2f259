#include "backends/mpi/link.h"

#include <cstdio>
#include <utility>

#include "base/diagnostics.h"

namespace gantry::mpi {

Link::Link(Transport& transport, std::vector<std::string> hosts)
    : transport_(transport), hosts_(std::move(hosts)), inbox_(transport, Transport::kAnyRank) {}

std::string Link::describe(int rank) const {
  return base::format("rank %d on %s", rank, hosts_[rank].c_str());
}

int Link::take_tag(Exchange& exchange) {
  if (free_tags_.empty()) {
    if (std::cmp_greater(by_tag_.size(), transport_.last_tag())) {
      base::fail("this MPI library has no tags for more than %d requests at once",
                 transport_.last_tag());
    }
    free_tags_.push_back(static_cast<int>(by_tag_.size()));
    by_tag_.emplace_back();
  }
  const int tag = free_tags_.back();
  free_tags_.pop_back();
  by_tag_[tag] = &exchange;
  return tag;
}

void Link::start(Exchange& part, int tag, int peer_tag) {
  part.seal(tag, peer_tag);
  part.is_flowing_ = !part.flow_.advance();
  if (!part.is_flowing_) return;
  flowing_.push_back(&part);
  has_flows_ = true;
}

void Link::send(Exchange& exchange, Exchange* partner, void* owner) {
  exchange.lead_ = &exchange;
  exchange.partner_ = partner;
  if (const char* reason = why_cut_.load()) [[unlikely]] {
    exchange.owner_ = nullptr;
    exchange.status_ = base::Status::error(reason);
    return complete(exchange);
  }
  exchange.owner_ = owner;
  const std::scoped_lock guard(lock_);
  const int tag = take_tag(exchange);
  // The sender first: ranks that copy in a ring then do not all begin by waiting.
  if (partner != nullptr) {
    partner->lead_ = &exchange;
    start(*partner, take_tag(*partner), tag);
  }
  start(exchange, tag, tag);
}

base::Status Link::call(Exchange& exchange, Exchange* partner) {
  send(exchange, partner);
  wait([&] { return exchange.is_over(); });
  return exchange.take_status();
}

void Link::wait(base::FunctionRef<bool()> done) {
  for (Pace pace; !done();) {
    if (!poll()) pace.pause(traffic());
  }
}

Pace::Traffic Link::traffic() const {
  return has_flows_.load() ? Pace::Traffic::kData : Pace::Traffic::kNone;
}

bool Link::poll() {
  if (is_cut()) return false;
  const std::unique_lock guard(lock_, std::try_to_lock);
  if (!guard) return false;
  if (!flowing_.empty()) advance_flows();
  if (!inbox_.poll(reply_)) return false;
  take_reply();
  return true;
}

void Link::advance_flows() {
  std::erase_if(flowing_, [&](Exchange* part) {
    if (!part->flow_.advance()) return false;
    part->is_flowing_ = false;
    if (part->has_reply_) conclude(*part);
    return true;
  });
  has_flows_ = !flowing_.empty();
}

void Link::take_reply() {
  const auto refuse = [&](const char* what) {
    base::fail("%s sent a damaged reply: %s", describe(reply_.rank).c_str(), what);
  };
  Reader reader(reply_.bytes());
  Reply reply{};
  if (!reader.read(reply)) refuse("it is too short");
  const Bytes rest = reader.rest();
  if (reply.kind == Reply::Kind::kOutput || reply.kind == Reply::Kind::kErrors) {
    std::fwrite(rest.data(), 1, rest.size(), reply.kind == Reply::Kind::kOutput ? stdout : stderr);
    return;
  }
  if (reply.tag <= kControlTag || std::cmp_greater_equal(reply.tag, by_tag_.size())) {
    refuse("no request has its tag");
  }
  Exchange* part = by_tag_[reply.tag];
  if (part == nullptr && std::ranges::count(free_tags_, reply.tag) == 0) return;  // Given up.
  if (part == nullptr || part->has_reply_ || part->recipient_.rank != reply_.rank) {
    return refuse("nothing was asked of that rank with its tag");
  }
  switch (reply.kind) {
    case Reply::Kind::kMarked:
      return part->reached_.store(part->reported_mark_);
    case Reply::Kind::kDying:
      has_lost_rank_ = true;
      [[fallthrough]];
    case Reply::Kind::kFailed:
      return give_up(*part->lead_,
                     base::Status::error(describe(reply_.rank).append(": ").append(as_text(rest))));
    case Reply::Kind::kDone:
      if (!part->take_results(rest)) refuse("its results have the wrong length");
      part->has_reply_ = true;
      if (!part->is_flowing_) conclude(*part);
      return;
    default:
      refuse("it is of no known kind");
  }
}

// It has its reply, and all its data is through.
void Link::conclude(Exchange& part) {
  if (!part.large_results_.empty()) part.land(part.large_results_);
  Exchange& lead = *part.lead_;
  const auto is_open = [](const Exchange* one) {
    return one != nullptr && (one->is_flowing_ || !one->has_reply_);
  };
  if (is_open(&lead) || is_open(lead.partner_)) return;
  for (const Exchange* one : {&lead, lead.partner_}) {
    if (one == nullptr) continue;
    by_tag_[one->tag_] = nullptr;
    free_tags_.push_back(one->tag_);
  }
  complete(lead);
}

// A rank that has failed neither takes nor sends the rest of the data. Messages with these tags may
// thus be left over, and the tags are not used again.
void Link::give_up(Exchange& lead, base::Status status) {
  for (Exchange* part : {&lead, lead.partner_}) {
    if (part == nullptr) continue;
    const bool is_clean = lead.partner_ == nullptr && part->flow_.advance();
    by_tag_[part->tag_] = nullptr;
    if (is_clean && part->streams_.empty()) free_tags_.push_back(part->tag_);
    part->flow_.abandon();
    std::erase(flowing_, part);
  }
  has_flows_ = !flowing_.empty();
  lead.status_ = std::move(status);
  complete(lead);
}

void Link::complete(Exchange& lead) {
  lead.clear();
  if (lead.partner_ != nullptr) lead.partner_->clear();
  if (lead.owner_ != nullptr) finished_.push_back(lead.owner_);
  // Release: see Exchange::reached(). A waiter may reuse or destroy it after the second store.
  lead.reached_.store(lead.marks_, std::memory_order_release);
  lead.is_over_.store(true, std::memory_order_release);
}

void* Link::take_finished() {
  const std::scoped_lock guard(lock_);
  if (finished_.empty()) return nullptr;
  void* owner = finished_.front();
  finished_.pop_front();
  return owner;
}

void Link::close() {
  if (is_cut()) return;
  std::deque<Exchange> requests;
  for (int rank = kProgramRank + 1; rank < transport_.rank_count(); ++rank) {
    Exchange& request = requests.emplace_back(transport_, Recipient{.rank = rank, .offer = 0});
    request.add(command::Leave{});
    send(request);
  }
  for (Exchange& request : requests) {
    wait([&] { return request.is_over(); });
    if (const base::Status status = request.take_status(); !status.ok()) {
      base::fail("a device failed as the program ended: %s", status.reason());
    }
  }
  lock_.lock();  // For good: threads that still wait for a device do so until the process is gone.
  inbox_.close();
  transport_.close();
  cut("the MPI job has ended");
}

}  // namespace gantry::mpi

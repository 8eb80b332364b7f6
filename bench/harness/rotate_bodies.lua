-- A wrk script that posts the lines of a file in rotation, and prints a summary as one line of JSON.
-- Arguments: the file, each connection's delay before a request in milliseconds, and the token.
local requests, index = {}, 0

function init(args)
  local headers = { ["Content-Type"] = "application/json" }
  headers["Authorization"] = args[3] and "Bearer " .. args[3]
  for body in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, headers, body)
  end
  local delay_ms = tonumber(args[2])
  if delay_ms > 0 then
    delay = function() return delay_ms end
  end
end

function request()
  index = index % #requests + 1
  return requests[index]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"request_count": %d, "failure_count": %d, "seconds": %f, "p50": %f, "p99": %f, "max": %f}',
    summary.requests,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout,
    summary.duration / 1e6,
    latency:percentile(50) / 1e6,
    latency:percentile(99) / 1e6,
    latency.max / 1e6
  ))
end

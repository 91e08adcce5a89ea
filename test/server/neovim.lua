-- Edits the open file through the language server, and prints what it saw as JSON.
-- It suits Neovim 0.7 and later. The lines that start the server are those of docs/editors.md.
local WAIT = 60000
local seen = {}

local function await(what, condition)
  assert(vim.wait(WAIT, function() return condition() and true or false end, 10), "timed out waiting for " .. what)
end

local function lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, false)
end

local function go_to(word)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search(word, "c") > 0, word .. " is not in the text")
end

local function answer(method, params)
  local _, reply = next(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, WAIT)))
  return reply
end

local function ask(method, params)
  local reply = answer(method, params)
  return assert(reply.result, vim.inspect(reply))
end

local function cursor()
  return vim.lsp.util.make_position_params(0, "utf-16")
end

local function first_lens()
  if not vim.lsp.codelens.enable then return vim.lsp.codelens.get(0)[1] end
  return (vim.lsp.codelens.get({ bufnr = 0 })[1] or {}).lens
end

local function edit()
  await("a diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
  local diagnostic = vim.diagnostic.get(0)[1]
  seen.diagnostic = { message = diagnostic.message, marked = lines()[diagnostic.lnum + 1]:sub(diagnostic.col + 1, diagnostic.end_col) }

  vim.ui.select = function(items, _, choose) choose(items[1], 1) end
  go_to("haet")
  vim.lsp.buf.code_action()
  await("the fix", function() return #vim.diagnostic.get(0) == 0 end)

  go_to("heat = ")
  seen.hover = ask("hover", cursor()).contents.value
  seen.completions = vim.tbl_map(function(item) return item.label end, ask("completion", cursor()))

  vim.cmd("doautocmd <nomodeline> TextChanged")
  await("a lens", first_lens)
  local lens = first_lens()
  seen.lens = { line = lines()[lens.range.start.line + 1], title = lens.command.title }

  go_to("rate")
  vim.lsp.buf.rename("kappa")
  await("the rename", function() return vim.fn.search("kappa", "nw") > 0 end)

  local formatting = ask("formatting", vim.lsp.util.make_formatting_params())
  vim.lsp.util.apply_text_edits(formatting, vim.api.nvim_get_current_buf(), "utf-16")
  vim.cmd("silent wall")

  -- Neovim sends its change to the other file a little later.
  go_to("kappa")
  for _ = 1, WAIT / 50 do
    if answer("definition", cursor()).result then break end
    vim.wait(50)
  end
  vim.lsp.buf.definition()
  await("the definition", function() return vim.fn.expand("%:t") ~= "rod.scout" end)
  seen.definition = { file = vim.fn.expand("%:t"), word = vim.fn.expand("<cword>") }
end

local succeeded, problem = xpcall(edit, debug.traceback)
io.stdout:write(vim.json.encode(succeeded and seen or { problem = problem }))
vim.cmd("qall!")

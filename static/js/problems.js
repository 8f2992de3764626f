import { post } from "./requests.js";

/** Posts for a form and gives the answer, or false. A refusal shows in its [data-problem], and nothing typed is lost. */
export async function postFor(form, body) {
  if (form.hasAttribute("aria-busy")) return false;
  form.setAttribute("aria-busy", true);
  try {
    return await post(form.getAttribute("action"), body);
  } catch (error) {
    form.removeAttribute("aria-busy");
    const problem = form.querySelector("[data-problem]");
    problem.querySelector("p").textContent = error.message;
    problem.hidden = false;
    return false;
  }
}

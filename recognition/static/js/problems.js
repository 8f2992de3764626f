import { post } from "./requests.js";

/** Posts for a form and says whether that worked. A refusal shows in its [data-problem], and nothing typed is lost. */
export async function postFor(form, body) {
  try {
    await post(form.getAttribute("action"), body);
    return true;
  } catch (error) {
    const problem = form.querySelector("[data-problem]");
    problem.querySelector("p").textContent = error.message;
    problem.hidden = false;
    return false;
  }
}

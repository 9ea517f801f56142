import { randomUUID } from 'node:crypto';
import { type Answer, html, redirect, type Section, type Visit } from './section.ts';

const ORDERS = ['3 sugar crumbs', '1 rain door', '12 trail markers'];

function cookie({ headers }: Visit, name: string): string | undefined {
  return new URLSearchParams(headers.cookie?.replace(/;\s*/g, '&')).get(name) ?? undefined;
}

function loginForm(): Answer {
  const token = randomUUID();
  const page = html(
    'Log in',
    `<p>The user is ada, and the password is sugar.</p>
<form method="post" action="/login">
<input type="hidden" name="csrf" value="${token}">
<label>User <input name="user"></label> <label>Password <input name="password" type="password"></label>
<button>Log in</button>
</form>`,
  );
  return { ...page, headers: { ...page.headers, 'set-cookie': `csrf=${token}; Path=/login; HttpOnly` } };
}

/** A login form with a CSRF token, and the pages behind it. */
export function members(): Section {
  const session = randomUUID();
  const logIn = (visit: Visit): Answer => {
    const { form } = visit;
    if (form.get('csrf') !== cookie(visit, 'csrf')) return html('The form has expired', '', 403);
    if (form.get('user') !== 'ada' || form.get('password') !== 'sugar') return html('Wrong password', '', 403);
    return redirect('/members/', { 'set-cookie': `session=${session}; Path=/members; HttpOnly` });
  };
  return (visit) => {
    const { pathname } = visit.url;
    if (pathname === '/login') return visit.method === 'POST' ? logIn(visit) : loginForm();
    if (!pathname.startsWith('/members/')) return undefined;
    if (cookie(visit, 'session') !== session) return redirect('/login');
    const links = ORDERS.map((_, index) => `<li><a class="order" href="${index + 1}">Order ${index + 1}</a></li>`);
    if (pathname === '/members/') return html('Your orders', `<ul>${links.join('')}</ul>`);
    const index = ORDERS.findIndex((_, each) => pathname === `/members/${each + 1}`);
    return index < 0 ? undefined : html(`Order ${index + 1}`, `<p class="goods">${ORDERS[index]}</p>`);
  };
}

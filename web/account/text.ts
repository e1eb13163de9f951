import { defineText } from '../i18n/define-text.ts';

export const useText = defineText({
  en: {
    signIn: 'Sign in',
    signInLead: 'Sign in to pick up where you left off.',
    refused: 'The email or the password is wrong.',
    setUpTitle: 'Welcome to Threadkeep',
    setUpLead: 'Create the owner’s account for this server.',
    openLink: 'To create the owner’s account, open the set-up link that the server printed when it started.',
    alreadySetUp: 'This server is already set up, so the set-up link is no longer needed.',
    openApp: 'Open Threadkeep',
    createAccount: 'Create account',
    name: 'Name',
    email: 'Email',
    emailHint: 'Used only to sign in.',
    password: 'Password',
  },
  'zh-CN': {
    signIn: '登录',
    signInLead: '登录后继续之前的对话。',
    refused: '邮箱或密码不正确。',
    setUpTitle: '欢迎使用 Threadkeep',
    setUpLead: '为这台服务器创建所有者账户。',
    openLink: '请打开服务器启动时输出的设置链接，以创建所有者账户。',
    alreadySetUp: '这台服务器已完成设置，不再需要设置链接。',
    openApp: '打开 Threadkeep',
    createAccount: '创建账户',
    name: '名字',
    email: '邮箱',
    emailHint: '仅用于登录。',
    password: '密码',
  },
});
